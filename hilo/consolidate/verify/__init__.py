"""The checks that a turn's edits and receipt must pass before they reach a tree."""
