"""For an administrator: what a topic has learned, and the ways to make it better."""
