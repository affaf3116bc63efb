"""Rule proofs: the rules, the engine that searches with them, and the prover."""
