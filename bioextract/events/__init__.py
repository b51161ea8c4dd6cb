"""Nested events by search: triggers, then each role's arguments, then construction."""
