"""Compares two pieces of code."""
