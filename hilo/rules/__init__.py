"""English sentence rules, shared by formation and the extractive connection."""
