"""Invented conversations that show what Buzzsite does with real ones."""
