"""OAI-PMH 2.0, by which libraries and archives list their records."""
