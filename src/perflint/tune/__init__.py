"""Finds the fastest layout of an unedited command, by timed trials."""
