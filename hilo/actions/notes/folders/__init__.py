"""Notes folders as sources: adding, listing, pausing and removing them."""
