"""The proofs: each kind turns a claim about located code into a verdict."""
