"""Sayso: hold a key, speak, and it happens."""

__version__ = "0.1.0"
