"""Making a home and its agents, and changing their settings, identity and shares."""
