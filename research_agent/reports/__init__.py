"""Cited reports: plan, gather, rank, write, verify, render."""
