"""Where a run begins, and the one place that puts the interpreter's parts together."""
