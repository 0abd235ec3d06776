"""Setting Hilo up in one go, and taking it out again."""
