"""Search boxes that need JavaScript. A browser tries them once, and drives those that have no endpoint."""
