"""Status, problems, reports and doctor."""
