"""Searching, reading and changing notes."""
