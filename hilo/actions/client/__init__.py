"""On a client: using an agent that lives on the main node."""
