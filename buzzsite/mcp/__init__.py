"""The agent's tools over the Model Context Protocol."""
