"""Runs a user's command, such as a test or a scanner."""
