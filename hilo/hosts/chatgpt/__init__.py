"""ChatGPT, through its data export."""
