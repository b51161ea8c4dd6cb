"""The layouts that abstracts and papers are distributed in. docs/input.md describes them."""
