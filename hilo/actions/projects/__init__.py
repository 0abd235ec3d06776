"""`hilo project`: listing, renaming, merging and excluding projects, and labelling notes with them."""
