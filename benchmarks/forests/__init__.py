"""The experiments of Song et al. 2019, and the tables of docs/forests.md."""
