"""Finds what the names in some code stand for, across the files of a repository."""
