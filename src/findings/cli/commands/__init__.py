"""Each command is a module with an `app`, which is imported only when it is needed."""
