"""Nested events: triggers, then Themes and Causes, then construction."""
