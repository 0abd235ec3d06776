"""One typed function per use case, shared by every entry point."""
