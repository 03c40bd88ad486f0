"""The OpenAI-compatible endpoint: the operator's model server, with memory in front of it."""
