"""Buddy's five stores. Each driver moves raw rows, and `layout.py` knows what they mean."""
