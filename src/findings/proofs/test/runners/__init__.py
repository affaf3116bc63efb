"""Test runners. Each adapter asks its runner for a report, and reads from it what really ran."""
