"""Several computers. Each agent has one owner, so nothing is replicated and nothing needs agreeing on."""
