"""From text to the tree that the interpreter runs."""
