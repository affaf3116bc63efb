"""Exchanges the log with a git remote."""
