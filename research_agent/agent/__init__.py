"""The agent's loop, its styles and the reading of model replies."""
