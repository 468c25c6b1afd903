"""Nested forests (the second paper): from two known classes, and in `learned` from rows."""
