"""Libraries that start workers or serve requests."""
