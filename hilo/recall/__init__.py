"""What an agent is shown: session context, per-prompt recall, and the record of both."""
