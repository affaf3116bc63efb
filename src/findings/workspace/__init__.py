"""What a command works with: the repository, the store, and one version of the code."""
