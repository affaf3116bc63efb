"""Commands that measure, set up and check a repository's findings."""
