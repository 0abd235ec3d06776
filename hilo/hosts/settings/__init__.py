"""Finding, reading and editing a host's settings, so that only Hilo's entries change."""
