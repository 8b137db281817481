"""The word lists that lie beside this file."""

import functools
from pathlib import Path

from research_agent.text.plain import squash


@functools.cache
def word_groups(name: str) -> list[list[str]]:
    """The words of each line of `name`.txt."""
    lines = Path(__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines()
    return [line.split() for line in lines if not line.startswith("#")]


@functools.cache
def words_of(name: str) -> tuple[str, ...]:
    return tuple(word for group in word_groups(name) for word in group)


def is_place(name: str) -> bool:
    return squash(name).rstrip("0123456789").endswith(words_of("places")) and not squash(name).endswith("在庫")


def is_category(name: str) -> bool:
    return squash(name).endswith(words_of("categories"))
