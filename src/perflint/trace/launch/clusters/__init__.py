"""Tools that hand a job to a cluster or a cloud."""
