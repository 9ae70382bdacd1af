"""The URLs that wait, and the order in which they are fetched."""
