"""Libraries that turn a command line into values."""
