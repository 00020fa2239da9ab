"""The Settings window, with a module for each of its pages."""
