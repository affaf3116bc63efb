"""Track code-review findings as hypotheses."""
