"""Opening the pantry, and all that can be asked of it without changing it."""

from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from pathlib import Path

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.pantry import PANTRY_FILE
from research_agent.pantry.items import Change, ChangeSet, Item
from research_agent.pantry.ledger import MIGRATIONS, OF_RUN, Ledger
from research_agent.pantry.matching import KEYS_VERSION, nearest, needles, same_name, without_particles
from research_agent.pantry.naming import UnknownItemError, named_among, soonest_first
from research_agent.pantry.packs import Need, need_of
from research_agent.pantry.vocabulary import is_place
from research_agent.settings import Settings
from research_agent.storage import Database
from research_agent.text.plain import printable, squash

MAX_WORDS = 30
MAX_WORD_CHARS = 1000


class Shelves:
    """`now` is the user's clock."""

    def __init__(self, home: Path, now: Callable[[], datetime] | None = None) -> None:
        self._database = Database(home / PANTRY_FILE, MIGRATIONS)
        self._ledger, self._now = Ledger(self._database), now or Settings().now
        stale = f"keys_version < {KEYS_VERSION}"
        if self._database.query(f"SELECT 1 FROM items WHERE {stale} LIMIT 1"):
            with self._database.transaction():
                for item in self._ledger.items(stale):
                    self._ledger.put(item)

    def close(self) -> None:
        self._database.close()

    def today(self) -> date:
        return self._now().date()

    def get(self, id: str) -> Item | None:
        return self._ledger.get(printable(id))

    def is_empty(self) -> bool:
        return not self._database.query("SELECT 1 FROM items LIMIT 1")

    def find(self, words: Sequence[str]) -> list[Item]:
        """The items in which every word matches some field, however it is spelt, in the order they were added."""
        return self._matching(_split(words)) or self._matching(_names_in(words))

    def find_each(self, words: Sequence[str]) -> tuple[list[Item], list[str]]:
        """As `find`; but when nothing has all the words, the items of each food, and the words that found none."""
        if (items := self.find(words)) or not _split(words):
            return items, []
        names = _names_in(words) if len(_split(words)) == 1 else _split(words)
        places = [name for name in names if is_place(name)]
        foods = [name for name in names if name not in places] or places
        found = {food: self.find([food, *places]) or self.find([food]) for food in foods}
        items = list(dict.fromkeys(item for each in found.values() for item in each))
        return items, [food for food in foods if not found[food]]

    def named(self, name: str, *, all_whole: bool = False) -> list[Item]:
        """The items that `name` is enough to change; part of another food's name is not."""
        if item := self.get(name):
            return [item]
        words = _split([name])
        if not words:
            return []
        if named := named_among(self._matching(words), words, all_whole=all_whole):
            return named
        words = _names_in(words)
        return named_among(self._matching(words), words, all_whole=True)

    def packs_of(self, product: str) -> list[Item]:
        words = _split([product], limited=False)[:MAX_WORDS]
        return [item for item in self._matching(words) if same_name(product, item.product)]

    def near(self, words: Sequence[str]) -> list[str]:
        """Names to offer when `find` has nothing, the likeliest first."""
        names = {
            (name, readings.partition(" ")[0])
            for row in self._database.query("SELECT product, category, manufacturer, location, readings FROM items")
            for name, readings in zip(row[:4], row[4].split("\n"), strict=True)
            if name
        }
        return nearest(_split(words), names)

    def unknown(self, name: str) -> UnknownItemError:
        return UnknownItemError(name, [item.product for item in self.find([name])] or self.near([name]))

    def expiring(self, days: int) -> list[Item]:
        """What is in stock and past its date or within `days` of it, soonest first."""
        until = self.today() + timedelta(days)
        return soonest_first(self._ledger.items("amount > 0 AND expires_on <= ?", until.isoformat()))

    def days_left(self, item: Item) -> int | None:
        return (date.fromisoformat(item.expires_on) - self.today()).days if item.expires_on else None

    def shopping(self) -> list[Need]:
        """What was put on the list, then each food whose packs together are below its minimum."""
        low: dict[str, Need] = {}
        for item in self._ledger.items("minimum > amount"):
            packs = self.packs_of(item.product) or [item]
            if need := need_of(item, packs):
                low.setdefault(packs[0].id, need)
        listed = [entry.product for entry in self._ledger.entries()]
        added = [Need(name) for name in listed if not any(same_name(name, need.product) for need in low.values())]
        return [*added, *low.values()]

    def is_low(self, product: str) -> bool:
        return any(need.left and same_name(product, need.product) for need in self.shopping())

    def history(self, limit: int) -> list[ChangeSet]:
        """The last `limit` change sets, newest first."""
        return self._ledger.change_sets("1", limit=limit)

    def changes_of(self, run_id: str) -> list[Change]:
        """The run's changes that are still in force, oldest first."""
        return [change for each in reversed(self._ledger.change_sets(OF_RUN, run_id)) for change in each.changes]

    def _matching(self, words: Sequence[str]) -> list[Item]:
        conditions, parameters = ["1"], []
        for word in words:
            sought = needles(word)
            tests = [*(f"instr({column}, ?)" for column, _ in sought), "CAST(amount AS TEXT) = ?"]
            conditions.append(f"({' OR '.join(tests)})")
            parameters += [*(text for _, text in sought), squash(word)]
        return self._ledger.items(" AND ".join(conditions), *parameters)


def _split(words: Sequence[str], *, limited: bool = True) -> list[str]:
    split = list(dict.fromkeys(part for word in words for part in printable(word).split()))
    if limited and (len(split) > MAX_WORDS or any(len(word) > MAX_WORD_CHARS for word in split)):
        raise ToolError(
            tr(
                "Search with at most {words} words of up to {chars:,} characters.",
                words=MAX_WORDS,
                chars=MAX_WORD_CHARS,
            )
        )
    return split


def _names_in(words: Sequence[str]) -> list[str]:
    """押入れのごはん, which no field holds, as the two words that it is."""
    return _split([name for word in _split(words) for name in without_particles(word) or [word]])
