"""Everything that is asked of the network, the model apart."""
