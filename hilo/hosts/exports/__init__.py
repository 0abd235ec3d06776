"""What the hosts share whose chats come as a download."""
