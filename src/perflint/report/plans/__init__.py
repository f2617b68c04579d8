"""What `perflint plan` prints."""
