"""The preconditions of each kind of fix. They are judged on the text, so no flag decides them."""
