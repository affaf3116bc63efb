"""The steps of one run: skip, locate, prove and observe."""
