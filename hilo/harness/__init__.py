"""The entry point that hosts call as a hook."""
