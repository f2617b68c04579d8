"""The language server. Only this package imports pygls, which is an extra."""
