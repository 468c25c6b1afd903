"""The automatic classifier: it reads any table, chooses its forests, and explains them."""
