"""Nested mentions."""
