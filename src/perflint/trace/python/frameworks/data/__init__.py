"""Libraries that hold or read data."""
