"""Stores what `memories.exchange` has read. `memories.py` has the steps, in order."""
