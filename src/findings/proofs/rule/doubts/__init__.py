"""Reasons not to call a rule's finding gone although its match has disappeared."""
