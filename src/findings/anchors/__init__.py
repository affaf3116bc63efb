"""Makes anchors, and finds their code again in another version of the repository."""
