"""What a job should ask its scheduler for."""
