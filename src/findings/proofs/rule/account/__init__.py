"""The accounts with which a rule proof answers `gone`: the code was deleted, or its problem was removed."""
