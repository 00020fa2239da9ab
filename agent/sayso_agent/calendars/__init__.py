"""Calendars: Sayso's own, files, subscriptions and CalDAV accounts."""
