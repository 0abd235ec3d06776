"""The record of revisions: their texts, and where each line and note came from."""
