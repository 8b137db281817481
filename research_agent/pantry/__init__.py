"""The household food inventory."""
