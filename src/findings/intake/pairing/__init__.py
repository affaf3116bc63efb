"""Pairs the results of a scanner with the known findings, and gives each finding its verdict."""
