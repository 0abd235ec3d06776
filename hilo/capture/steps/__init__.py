"""Steps: short records of what an agent did, made the same way for every host."""
