"""Domains, filing and the link graph."""
