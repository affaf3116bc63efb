"""Asks a model about findings, and checks its answers. Nothing here reads or writes the store."""
