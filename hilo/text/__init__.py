"""Tokens, terms, sentences, dates, lines and markdown. Nothing here does I/O."""
