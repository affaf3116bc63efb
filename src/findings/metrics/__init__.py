"""Statistics about findings, computed as pure functions of their records."""
