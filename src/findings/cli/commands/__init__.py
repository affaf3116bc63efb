"""Each command is a module, in the folder of its group in the help. It has an `app`, and is imported only when it is needed."""
