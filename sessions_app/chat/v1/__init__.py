"""Takes in the conversations that clients of /v1 send, whole or in part. See `intake.py`."""
