"""The mode with no model."""
