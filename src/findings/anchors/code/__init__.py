"""Reads code: today's, and the code that an anchor stored."""
