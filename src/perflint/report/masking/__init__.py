"""Decides which stretches of a user's text may be shown. `report.redact` is the way in."""
