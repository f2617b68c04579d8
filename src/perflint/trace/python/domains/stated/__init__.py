"""The counts that a job is given, met from the code that would read them."""
