"""Commands that share findings with other clones and with pull requests."""
