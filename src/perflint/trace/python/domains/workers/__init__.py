"""The processes and threads that a program starts, and their work."""
