"""Finds what was said: message search, and the passages that a context recalls."""
