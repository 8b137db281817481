"""A conversation across runs: its latest turns, and what the guards must not forget."""

import json
from dataclasses import replace
from typing import Any

import msgspec

from research_agent.runs.run import Run
from research_agent.runs.seen import Seen

MAX_TURNS = 20
MAX_CHARS = 200_000
# A hostile page's links must not swell a session without end.
MAX_LINKS = 2000


class Session:
    """`turns` and `seen` are as the run first found them, also after a resume. Without a name, nothing is kept."""

    def __init__(self, run: Run, name: str | None) -> None:
        self._run, self._name = run, run.journal.clean(name or "")
        past = run.remember("session", lambda: list(self._stored().values()), list[Any]) if name else []
        self.turns: list[Any] = [each["turn"] for each in past if each["turn"]]
        self.seen = msgspec.convert(past[-1]["memory"], Seen) if past else Seen()

    def keep(self, turn: object) -> None:
        """Add this run's turn, and drop the oldest beyond the limits. Only the newest entry holds what was seen."""
        if not self._name:
            return
        journal = self._run.journal
        with journal.database.transaction() as connection:
            stored, seen = self._stored(), self.seen
            if stored:  # other runs may have added to the session since this one began
                seen = _merged(msgspec.convert(list(stored.values())[-1]["memory"], Seen), seen)
            rows = [(self._run.id, journal.encode({"turn": turn, "memory": _bounded(seen)}))]
            room = MAX_CHARS - len(journal.encode(turn))
            for run_id, entry in reversed(stored.items()):
                if entry["turn"] and run_id != self._run.id:
                    rows.append((run_id, journal.encode({"turn": entry["turn"]})))
                    room -= len(rows[-1][1])
                    # The turn before stays whatever its size: it may hold the question that this one answers.
                    if len(rows) > MAX_TURNS or (room < 0 and len(rows) > 2):
                        rows.pop()
                        break
            connection.execute("DELETE FROM turns WHERE session = ?", (self._name,))
            connection.executemany("INSERT INTO turns VALUES (?, ?, ?)", [(self._name, *row) for row in rows[::-1]])

    def _stored(self) -> dict[str, Any]:
        rows = self._run.journal.database.query(
            "SELECT run_id, turn FROM turns WHERE session = ? ORDER BY rowid", self._name
        )
        return {row["run_id"]: json.loads(row["turn"]) for row in rows}


def _merged(theirs: Seen, ours: Seen) -> Seen:
    return replace(
        ours,
        links=theirs.links | ours.links,
        read=theirs.read | ours.read,
        named_files=theirs.named_files | ours.named_files,
        saved_files=theirs.saved_files | ours.saved_files,
        stock=theirs.stock | ours.stock,
        private=theirs.private or ours.private,
    )


def _bounded(seen: Seen) -> Seen:
    links, read = (set(sorted(urls, key=len)[:MAX_LINKS]) for urls in (seen.links, seen.read))
    return replace(seen, links=links, read=read)
