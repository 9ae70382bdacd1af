"""The few values that travel between the packages, and the rules for URLs."""
