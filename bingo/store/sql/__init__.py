"""Connections, transactions and statements, for SQLite and MySQL alike."""
