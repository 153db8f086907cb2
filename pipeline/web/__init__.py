"""The HTTP interface, the review pages and the report."""
