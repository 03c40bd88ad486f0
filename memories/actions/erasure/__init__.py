"""Erases whole channels, notebooks and owners: the keys at once, and the rows afterwards."""
