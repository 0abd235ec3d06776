"""Trees of notes, safe paths, revisions and credential detection."""
