"""The experiments of the BioDRB paper, and those of the discourse parser."""
