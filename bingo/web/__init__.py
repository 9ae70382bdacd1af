"""The web application that `bingo serve` runs."""
