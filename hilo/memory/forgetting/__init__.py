"""Working out what `hilo forget` removes, and keeping the record of it."""
