"""Cursor: the editor and its CLI."""
