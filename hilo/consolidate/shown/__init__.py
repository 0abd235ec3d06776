"""What a batch shows of each message. A model is paid to read it, and a search finds the rest."""
