"""The dashboard: one file a screen. Pages hold no maths."""
