"""Taking conversations in, and letting old ones go."""
