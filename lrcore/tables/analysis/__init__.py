"""A user's table in; held-out errors, a verdict and predictions out."""
