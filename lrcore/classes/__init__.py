"""Known classes: their densities, divergences and exact errors."""
