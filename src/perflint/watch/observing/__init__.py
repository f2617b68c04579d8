"""Runs a job, and reads it from outside and through its agents."""
