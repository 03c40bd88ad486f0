"""Stores a whole import. `bundle.py` has the steps, and the rest is for conversations."""
