"""Recorded runs: what one holds, how it is stored, and what it adds to a traced job."""
