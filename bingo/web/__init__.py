"""What `bingo serve` answers."""
