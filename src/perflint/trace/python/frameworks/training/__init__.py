"""Training frameworks and estimators."""
