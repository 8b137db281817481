"""Passages, their ranking, and the index of local documents."""
