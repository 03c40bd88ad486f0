"""Reads other tools' files and stores into plain records, and writes ours out. No database here.

`sources.py` tells what a source is, `formats/` and `buddy/` read and write each kind, and
`records.py` is the shape they all meet in.
"""
