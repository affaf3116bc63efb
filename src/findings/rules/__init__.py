"""Loads ast-grep rules and searches code with them."""
