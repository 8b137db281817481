"""Reports with no model, made of the sources' own sentences."""
