"""Gets bytes, text and JSON out of files, folders and archives, whatever they hold."""
