"""One run: the loop that shares the budget, its workers, and retraining."""
