"""Searching what was said and done: a derived, local index of messages and steps."""
