"""The demo and its made-up week of transcripts."""
