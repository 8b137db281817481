"""Changing a saved report: find its run, read the file back, rewrite it around the user's edits, check it again."""
