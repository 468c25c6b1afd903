"""Small helpers that know nothing of classifiers."""
