"""Shallow discourse parsing, as the Biomedical Discourse Relation Bank defines it."""
