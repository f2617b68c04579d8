"""Services that run a function or a script on machines of their own."""
