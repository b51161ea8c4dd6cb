"""Comparing predictions with gold annotations. Nothing here imports torch."""
