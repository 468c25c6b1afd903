"""Games between N classes, and the strategies that pick a winner (the first paper)."""
