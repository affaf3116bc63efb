"""Turns a report into a new finding, or recognises it as a known one."""
