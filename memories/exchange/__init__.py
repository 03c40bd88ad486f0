"""Reads other tools' files and stores into plain records, and writes ours out. No database here.

`importers.py` and `exporters.py` list every kind, and `records.py` is the shape they all meet in.
"""
