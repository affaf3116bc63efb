"""Anchors, and finding their code again in another version."""
