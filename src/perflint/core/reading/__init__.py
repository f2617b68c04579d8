"""What the readers of settings, configs and notebooks share."""
