"""Commands that put findings to a model: `judge` and `suggest`."""
