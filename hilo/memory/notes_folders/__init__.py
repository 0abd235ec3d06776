"""Notes folders: the owner's own markdown, such as an Obsidian vault, which is searched where it lies."""
