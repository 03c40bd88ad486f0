"""What `buzzsite doctor` looks at."""
