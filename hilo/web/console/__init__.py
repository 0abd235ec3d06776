"""The console: the pages that `hilo ui` serves to the owner, on loopback."""
