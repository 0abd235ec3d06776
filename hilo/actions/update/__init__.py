"""Installing a signed release, with a backup and a health check."""
