"""Reads text, with no database."""
