"""Many articles at a time: candidates, evidence, verdicts, groups. Nothing here knows of a database."""
