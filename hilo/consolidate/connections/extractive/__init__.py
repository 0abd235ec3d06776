"""The connection that needs no model: rules pick out what the owner said, and it is saved word for word."""
