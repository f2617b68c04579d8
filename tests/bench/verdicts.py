"""The cells of a row: what ran, what was measured, the ratio, the target and whether it is met."""

MOST_BYTES = 600e6


def compared(seconds, yardstick):
    return f"{seconds:.2f} s / {yardstick:.2f} s", f"{seconds / yardstick:.2f}"


def at_most(run, seconds, yardstick, limit):
    return run, *compared(seconds, yardstick), f"at most {limit}", seconds <= limit * yardstick


def at_least(run, seconds, yardstick, limit):
    return run, *compared(seconds, yardstick), f"at least {limit}", seconds >= limit * yardstick


def peak_memory(peaks):
    largest = max(peaks, key=peaks.get)
    peak, target = f"{peaks[largest] / 1e6:.0f} MB ({largest})", f"under {MOST_BYTES / 1e6:.0f} MB"
    return "Peak memory of all processes", peak, "", target, peaks[largest] < MOST_BYTES
