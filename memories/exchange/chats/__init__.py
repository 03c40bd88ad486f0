"""Reads chat exports as history. `chat_importers.py` tells them apart, and each has a module."""
