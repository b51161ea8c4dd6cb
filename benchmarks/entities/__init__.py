"""The experiments of the NEREL-BIO paper, and the transfers that it proposes."""
