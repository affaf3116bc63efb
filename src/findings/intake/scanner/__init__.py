"""Turns a scanner's results into drafts of findings."""
