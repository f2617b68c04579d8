"""Base, the standard library and modelled packages."""
