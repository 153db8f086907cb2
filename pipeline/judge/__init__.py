"""Two articles: alignment, evidence, verdict and reasons. Nothing here knows of a database."""
