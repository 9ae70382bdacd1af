"""The tables, by subject. The migrations create them."""
