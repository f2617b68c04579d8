"""One rule for each form."""
