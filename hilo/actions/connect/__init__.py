"""Connecting a host: its transcripts become a source, and its settings get Hilo's MCP server and hooks."""
