"""The SQLite file: the log of events, their bodies, and what stays in this clone."""
