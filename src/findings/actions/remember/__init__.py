"""Commands for the memory of review agents: notes, facts and search."""
