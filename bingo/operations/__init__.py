"""What an operator needs around a crawl: warnings, metrics, checks, backups and pruning."""
