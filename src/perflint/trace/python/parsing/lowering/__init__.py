"""Python source to the tree of `syntax`. This package alone imports libcst."""

from perflint.trace.python.parsing.lowering.module import lower

__all__ = ["lower"]
