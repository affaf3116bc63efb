"""Commands that report to a pull request and read its comments."""
