"""Joint training from a recipe."""
