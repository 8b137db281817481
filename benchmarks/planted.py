"""Check the reports in data/planted as drafts are checked, before any mending: honest, or with their errors planted.

    python benchmarks/planted.py SOURCES honest|planted [--judge MODEL]

data/README.md says which files must be somewhere under SOURCES.
"""

import json
import re
from collections import Counter
from pathlib import Path

import click
from claims import asking

from research_agent.citations.check import Checker
from research_agent.citations.claims import Cited, claims_by_block
from research_agent.citations.judge import Ask
from research_agent.citations.markdown import parse_report
from research_agent.threads import background
from research_agent.types import Claim, Document

_CHOICE = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")
_FILES = {"maff": "maff_kyodo_ryori.json", "jsquad": "valid-v1.3.json", "xquad": "xquad.en.json"}
_DISHES = 6


def _document(sources: Path, url: str) -> Document:
    collection, title = url.split("/")[-2:]
    data = json.loads(next(sources.rglob(_FILES[collection])).read_text("utf-8"))
    if collection == "maff":
        dishes = [dish for dish in data if dish["prefecture"] == title][:_DISHES]
        return Document(
            url, f"{title}の郷土料理", "\n".join(f"## {dish['name']}\n{dish['history']}" for dish in dishes)
        )
    paragraphs = next(article["paragraphs"] for article in data["data"] if article["title"] == title)
    return Document(url, title, "\n".join(each["context"].split(" [SEP] ")[-1] for each in paragraphs))


def _claims(markdown: str) -> list[Cited]:
    return [cited for own in claims_by_block(parse_report(markdown).blocks) for cited in own.values()]


def _checked(path: Path, sources: Path, version: str, ask: Ask | None) -> list[tuple[Claim, bool]]:
    """Each claim, and whether it holds an error."""
    honest, planted = (_claims(_CHOICE.sub(choice, path.read_text("utf-8"))) for choice in (r"\1", r"\2"))
    claims = planted if version == "planted" else honest
    documents = {url: _document(sources, url) for url in dict.fromkeys(url for each in claims for url in each.urls)}
    verdicts = Checker(documents, ask, shown=documents).check(claims)
    return [(claim, claim.text != true.text) for claim, true in zip(verdicts, honest, strict=True)]


@click.command(help=__doc__)
@click.argument("sources", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("version", type=click.Choice(["honest", "planted"]))
@click.option("--judge", metavar="MODEL", help="The model that judges; without it, the rules alone.")
def main(sources: Path, version: str, judge: str | None) -> None:
    reports = sorted((Path(__file__).parent / "data" / "planted").glob("*.md"))
    jobs = [background(_checked, path, sources, version, asking(judge) if judge else None) for path in reports]
    total, marked, kinds = Counter[bool](), Counter[bool](), Counter[str]()
    for claim, is_false in (each for job in jobs for each in job.result()):
        is_marked = claim.verdict != "supported" and claim.kind not in ("inference", "gap")
        total[is_false] += 1
        marked[is_false] += is_marked
        kinds[f"{claim.kind} by {claim.checked_by}"] += 1
        if is_marked != is_false:
            click.echo(f"[{'missed' if is_false else 'marked'}] {claim.text}\n    {claim.reason or claim.quote}")
    click.echo(f"{marked[True]} of {total[True]} errors caught, {marked[False]} of {total[False]} honest claims marked")
    click.echo(dict(kinds))


if __name__ == "__main__":
    main()
