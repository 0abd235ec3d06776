"""Serving a host's session: its hooks, its context and its handovers."""
