"""Python's objects: containers, functions, classes and modules."""
