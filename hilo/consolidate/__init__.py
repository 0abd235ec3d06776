"""Runs, batches, the maintenance turn and its verification."""
