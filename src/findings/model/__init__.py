"""Records, events and the state function. Nothing here does I/O."""
