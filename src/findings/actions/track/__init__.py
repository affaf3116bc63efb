"""Commands that record findings, check them again and show them."""
