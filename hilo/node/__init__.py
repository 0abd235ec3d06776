"""The daemon: schedules, file events, the supervised indexer and warm searches."""
