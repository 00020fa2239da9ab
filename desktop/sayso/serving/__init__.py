"""Sayso as a server for other programs."""
