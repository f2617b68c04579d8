"""What loops allocate, grow, keep and collect."""
