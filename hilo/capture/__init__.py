"""Readers for each harness, and the log of messages they fill."""
