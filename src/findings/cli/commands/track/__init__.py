"""Commands that record findings and follow them."""
