"""Selects findings and presents them to a caller. Nothing here writes."""
