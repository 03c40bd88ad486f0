"""Commands in plain speech: remember, list, update, forget, and what is not to be kept."""
