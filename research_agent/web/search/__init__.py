"""Search providers, one a module."""
