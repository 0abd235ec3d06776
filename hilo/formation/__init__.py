"""Judging a prompt as it is typed: whether it is worth saving, to which tree, and whether to recall for it."""
