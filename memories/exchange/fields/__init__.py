"""Turns the values that a reader found into the fields of a record."""
