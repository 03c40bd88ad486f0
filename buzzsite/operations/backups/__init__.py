"""Backups of a whole installation, in a form that any of its databases can load."""
