"""Nested forests for two known classes (the second paper)."""
