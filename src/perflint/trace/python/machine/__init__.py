"""The state of a run, and the protocols through which its parts meet."""
