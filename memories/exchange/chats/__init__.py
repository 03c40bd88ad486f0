"""Reads chat exports as history. `reading.py` tells them apart, and each tool has a module."""
