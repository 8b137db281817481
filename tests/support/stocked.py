"""The example pantry, for tests."""

from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "pantry.csv"


def amounts(cli, *words):
    return {item["id"]: item["amount"] for item in cli("pantry", "list", *words, "--json").json}
