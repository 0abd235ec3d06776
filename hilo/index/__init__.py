"""Passages, embedders and the snapshots that hold them."""
