"""Documents, topics and models, and what is filed where."""
