"""The command line: each command parses, calls `tracker` once, and prints."""
