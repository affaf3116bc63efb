"""Decisions about duplicates, and the edits that an agent may make or propose."""
