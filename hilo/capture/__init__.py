"""Readers for each host's transcripts, and the log of messages that they fill."""
