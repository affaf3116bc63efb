"""What an anchor stores. Releases share this format, so it may only be added to."""
