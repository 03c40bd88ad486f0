"""Prometheus metrics. Every label is a route pattern or a fixed code, never a user's word."""
