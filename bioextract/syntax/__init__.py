"""The dependency parser, its forests and trees, and the network that reads them."""
