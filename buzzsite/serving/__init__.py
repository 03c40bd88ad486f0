"""The processes behind `buzzsite serve`. Importing this package must not import Django."""
