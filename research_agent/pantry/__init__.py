"""The household food inventory."""

PANTRY_FILE = "pantry.sqlite3"
