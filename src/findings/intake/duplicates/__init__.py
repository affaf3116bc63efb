"""Decides whether a reported finding is already known."""
