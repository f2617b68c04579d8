"""Patterns for Python's comments and strings, for use before a file is parsed.

A string that is never closed matches as far as it goes.
"""

COMMENT = r"\#.*+"
LONG_STRING = (
    r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+(?:""")?'
    r"|'''(?:[^'\\]++|\\[\s\S]|'(?!''))*+(?:''')?"
)
SHORT_STRING = r""""(?:[^"\\\n]++|\\[\s\S])*+"?|'(?:[^'\\\n]++|\\[\s\S])*+'?"""
