"""Batch schedulers, and what they grant a job."""
