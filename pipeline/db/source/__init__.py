"""The user's tables of articles."""
