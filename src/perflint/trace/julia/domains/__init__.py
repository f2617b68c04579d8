"""What is being measured: arrays, threads and how often a line runs."""
