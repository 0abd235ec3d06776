"""Query terms, ranking, and the overlay of files changed since the snapshot."""
