"""What flag and config libraries share: command lines, trees of settings and typed fields."""
