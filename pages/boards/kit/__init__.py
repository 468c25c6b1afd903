"""What the screens are made of: settings, items, figures and the cache."""
