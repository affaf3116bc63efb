"""The services that host pull requests: one file a forge, and a row in `registry`."""
