"""Where a loop begins to count as long."""

# One that stops before this many passes is a sample, a warm-up or a loop over a model's parts.
LONG_LOOP = 100
