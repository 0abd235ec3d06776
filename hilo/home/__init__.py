"""The node's folder: layout, settings, locks and the organization database."""
