"""Arrays, tensors, networks and graphs: their sizes and where they come from."""
