"""Claude Desktop, which has neither hooks nor transcripts."""
