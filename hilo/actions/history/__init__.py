"""Looking at changes to notes, and taking them back."""
