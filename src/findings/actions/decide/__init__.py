"""Commands that record a person's or an agent's decision."""
