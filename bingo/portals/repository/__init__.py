"""Repositories, which list their records by OAI-PMH."""
