"""What is being measured. Each folder knows one concern."""
