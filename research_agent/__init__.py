"""A command line agent that looks things up and writes them down."""
