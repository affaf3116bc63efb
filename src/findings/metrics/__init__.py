"""Figures on the lives of findings, as pure functions of their records."""
