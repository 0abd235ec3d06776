"""The pages on which the owner reads and corrects what an agent remembers."""
