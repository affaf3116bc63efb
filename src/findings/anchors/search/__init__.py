"""Finds an anchor's code in a later version of the repository."""
