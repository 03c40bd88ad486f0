"""What /mcp and /v1/ share. They are served as ASGI, outside Django's middleware and DRF."""
