"""Removing a text from a home for good."""
