"""One maintenance turn: the prompt, the tools, and the protocol that every connection follows."""
