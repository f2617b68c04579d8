"""Which ranks run a line, and whether they run it together."""
