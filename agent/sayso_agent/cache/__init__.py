"""Requests that are answered with no model. When in doubt, it misses."""
