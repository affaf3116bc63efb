"""The optional, committed `.findings/config.yaml`."""
