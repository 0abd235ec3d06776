"""Long-term memory for AI agents that their owner can read, trust and undo."""
