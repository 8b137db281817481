"""The bundles of tools that an agent can be given."""
