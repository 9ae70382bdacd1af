"""`python -m bingo`, by which the server starts commands in its own environment."""

from bingo.cli import main

main()
