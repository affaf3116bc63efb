"""Commands for the memory of reviewers and agents."""
