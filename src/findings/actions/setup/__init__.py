"""Commands that set a repository up and check the set-up."""
