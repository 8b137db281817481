"""The tables of documents as data, for read-only SQL."""
