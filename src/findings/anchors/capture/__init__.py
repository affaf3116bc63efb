"""Makes an anchor from a place in the code."""
