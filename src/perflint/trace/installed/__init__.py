"""Stands in for an installed framework, from its model and the recipe that it is given."""
