"""The language table, and source text as symbols and tokens."""
