"""Reaching a server: connections, errors and the embedded MySQL."""
