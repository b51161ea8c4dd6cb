"""Nested entities, relations, events and discourse from biomedical text.

The public surface is the command line, the output formats and the names in `__all__`.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
