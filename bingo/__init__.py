"""bingo: a focused Deep-Web crawler."""
