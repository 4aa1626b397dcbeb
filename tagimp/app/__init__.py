"""The `tagimp` command, the server and its page."""
