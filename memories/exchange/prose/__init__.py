"""Reads what people and agents write in Markdown or plain lines, as statements that stand alone.

`blocks.py` parses, `outline.py` puts each block under what introduces it, and `statements.py`
gives each the words that it needs from above. `tags.py` reads XML tags as headings. The other
modules are tables of wording.
"""
