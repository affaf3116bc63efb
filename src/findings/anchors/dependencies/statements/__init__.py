"""Reads a function, a class or a file as statements, with their order and their variables."""
