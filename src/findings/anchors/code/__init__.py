"""Reads the current files, and the code that an anchor stored."""
