"""What flagged code depends on, and whether that has changed. `reader.py` is the entry point."""
