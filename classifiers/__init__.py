"""Learning from text and links: topics, authorities, archetypes and link scores."""
