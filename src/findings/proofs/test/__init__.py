"""The test proof: a command that fails while the condition holds."""
