"""Profiles from what Slurm, Kubernetes and `lscpu` say about a node."""
