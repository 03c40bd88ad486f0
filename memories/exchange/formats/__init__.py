"""One module a file format. Readers yield rows under our field names; `rows.py` checks them."""
