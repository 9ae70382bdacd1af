"""bingo: a focused Deep-Web crawler. Programs read a project's directory through `bingo.api`."""
