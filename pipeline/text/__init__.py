"""One article at a time: clean, segment, fingerprint. Nothing here knows of a database."""
