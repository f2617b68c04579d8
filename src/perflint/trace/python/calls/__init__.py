"""A call that leaves the project, with a model or without one."""
