"""Finding the run that saved a file, and what it kept."""

import re
import sqlite3
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from research_agent.reports.render.parts import title_of
from research_agent.reports.report import Block, Report, Sentence
from research_agent.reports.revising.units import units_of
from research_agent.reports.saving import SAVED_KEY, SavedReport
from research_agent.runs.changes import digest
from research_agent.runs.journal import Journal
from research_agent.text.plain import language_of, squash
from research_agent.types import Document, Passage

START_KEY = "/revision-start"
_RECENT_FILES = 200
_LEAST_SHARE = 0.4  # of a report's sentences, for a file elsewhere to count as that report


@dataclass(frozen=True)
class Material:
    """The pages that a report was written from, and the passages of local files. A stored record."""

    pages: list[Document] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)


@dataclass(frozen=True)
class Origin:
    """`is_untouched` says that the file is still byte for byte what the step `step_key` of that run wrote."""

    run_id: str
    step_key: str
    report: Report
    is_untouched: bool = False


def find_origin(journal: Journal, path: Path, content: bytes, text: str) -> Origin | None:
    """By the file's bytes, wherever it is now; or else by its `text`, among the reports saved there or lately."""
    columns = (
        "SELECT run_id, key, path, old_size > 0 AND old_content IS NULL AND old_hash != new_hash AS was_added_to "
        "FROM file_changes WHERE state != 'undone' AND"
    )
    query = journal.database.query
    for row in query(f"{columns} new_hash = ? ORDER BY rowid DESC", digest(content)):
        if origin := _origin(journal, row):
            return replace(origin, is_untouched=not row["was_added_to"])
    rows = query(f"{columns} 1 ORDER BY path = ? DESC, rowid DESC LIMIT ?", str(path), _RECENT_FILES)
    text = squash(text.replace("\\", ""))
    best, best_share = None, _LEAST_SHARE
    for row in rows:
        if origin := _origin(journal, row):
            report = origin.report
            share = sum(squash(claim.text) in text for claim in report.claims) / max(len(report.claims), 1)
            names = [title_of(report), *(source.url for source in report.sources)]
            if row["path"] == str(path) and (not text or share or any(squash(name) in text for name in names)):
                return origin
            if share > best_share:
                best, best_share = origin, share
    return best


def material_of(journal: Journal, origin: Origin) -> Material:
    """Only what the report lists: its run may have read more that was then left out."""
    pages: list[Document] = []
    passages: list[Passage] = []
    for step in journal.steps(origin.run_id):
        if not step.key.startswith(f"{origin.step_key}/") or step.result is None:
            continue
        if step.kind == "read":
            pages.append(msgspec.convert(step.result, Document))
        elif step.kind == "docs":
            passages += msgspec.convert(step.result, list[Passage])
        elif step.key.endswith(START_KEY):
            inherited = msgspec.convert(step.result["material"], Material)
            pages += inherited.pages
            passages += inherited.passages
    listed = {source.url for source in origin.report.sources}
    return Material(
        list({page.url: page for page in pages if page.url in listed}.values()),
        list(dict.fromkeys(passage for passage in passages if passage.url in listed)),
    )


def _origin(journal: Journal, change: sqlite3.Row) -> Origin | None:
    # A change's key is the run, the step and the content's digest.
    run_id, step_key = change["run_id"], change["key"].partition("/")[2].rpartition("/")[0]
    if (kept := journal.step(run_id, f"{step_key}{SAVED_KEY}{change['path']}")) and kept.finished:
        return Origin(run_id, step_key, msgspec.convert(kept.result, SavedReport).report)
    if (step := journal.step(run_id, step_key)) and isinstance(step.result, dict) and step.result.get("claims"):
        return Origin(run_id, step_key, _from_observation(step.result))
    return None


def _from_observation(observation: dict[str, Any]) -> Report:
    """Version 0.1.0 kept a report only as the text, claims and sources of its tool call."""
    text = observation.get("answer") or ""
    headings = [unit for unit in units_of(text) if unit.kind == "heading"]
    lists = {name: observation.get(name, []) for name in ("sources", "evidence", "claims", "skipped")}
    stated = {
        "question": text.partition("\n")[0],
        "status": "done",
        "language": language_of(text.rpartition("\n")[2]),
        "date": (re.findall(r"\d{4}-\d\d-\d\d", text.rpartition("\n")[2]) or [""])[0],
        "notices": re.findall(r"^> (.*)\n", text, re.MULTILINE),
    }
    report = msgspec.convert(stated | lists, Report)
    numbers = {source.url: source.n for source in report.sources}
    sentences = [
        Sentence(claim, tuple(numbers[url] for url in claim.urls if url in numbers)) for claim in report.claims
    ]
    report.body.extend(Block("paragraph", sentences=(sentence,)) for sentence in sentences)
    report.body.extend(Block("heading", unit.text, unit.level) for unit in headings[1:])
    return report
