"""Keeps the results in step with the articles: one pass, its workers, and its schedule."""
