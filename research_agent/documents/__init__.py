"""Bytes to text, text to passages, and the index of local files."""
