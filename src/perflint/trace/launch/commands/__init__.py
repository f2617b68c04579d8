"""A command, its words and options, and the process that runs it."""
