"""Counts that a job is given, and that hold where its trace is lost."""
