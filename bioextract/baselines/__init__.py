"""The papers' own models. They are loaded only when a recipe or a model names them."""
