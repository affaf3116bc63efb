"""Commands that measure reviewers and proofs."""
