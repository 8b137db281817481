"""Bytes to text, for each format."""
