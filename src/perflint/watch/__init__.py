"""Observes a running job, and names its faults with measured numbers."""
