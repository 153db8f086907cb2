"""Pages about the results."""
