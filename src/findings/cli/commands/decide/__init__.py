"""Commands that record a decision about a finding."""
