"""Gathers a whole export: an agent's notebooks, and their conversations and files."""
