"""Commands that exchange the log with a remote, or erase from it."""
