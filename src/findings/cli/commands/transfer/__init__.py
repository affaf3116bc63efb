"""Commands that bring findings in and take them out."""
