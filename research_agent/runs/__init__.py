"""The door that every effect passes through: journal, budget and workspace."""
