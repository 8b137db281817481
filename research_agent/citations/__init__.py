"""Checking each sentence of a report against the page that it cites."""
