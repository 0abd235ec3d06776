"""Starting, estimating, scheduling and recovering runs."""
