"""Tokens, prices and caps."""
