"""Takes what was forgotten out of conversations: some at once, and the rest in a sweep."""
