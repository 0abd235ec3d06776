"""Claude.ai, through its data export."""
