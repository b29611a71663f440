"""The network of versions 1 and 2 of the weights, which still play as they did."""
