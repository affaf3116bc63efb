"""Text at the edges: reading files as people save them, masking secrets, printing safely."""
