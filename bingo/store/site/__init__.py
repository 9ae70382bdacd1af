"""What the site stores: administrators, and readers' feedback."""
