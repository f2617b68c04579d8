"""Libraries through which files and typed records give settings to Python code."""
