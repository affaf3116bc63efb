"""The memory of review agents: what a note is, the words of the index, and how results are ranked."""
