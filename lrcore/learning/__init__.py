"""Classifiers learned from rows."""
