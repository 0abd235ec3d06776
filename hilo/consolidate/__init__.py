"""Turning messages into notes: runs, batches, a model's turn and its verification."""
