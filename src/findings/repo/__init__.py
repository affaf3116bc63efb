"""git: trees, changes, ancestry and refs."""
