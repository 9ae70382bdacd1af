"""A parsed page, its slots, and what can be said about them."""
