"""The two nested-entity models of the NEREL-BIO paper (Loukachevitch et al. 2023)."""
