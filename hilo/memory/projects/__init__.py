"""Projects: telling repositories and folders apart, and labelling notes with them."""
