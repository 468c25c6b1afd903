"""Forests learned from an array of rows."""
