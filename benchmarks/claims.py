"""Score the verifier, without a model, on labelled claims.

    python benchmarks/claims.py SOURCES [--claims FILE] [--mistakes]

SOURCES is the folder of source texts; benchmarks/data/claims-held-out.md says where they come from.
"""

import json
import time
from collections import Counter
from pathlib import Path

import click

from research_agent.citations.check import check_claims
from research_agent.citations.claims import Cited
from research_agent.types import Document

_HELD_OUT = Path(__file__).parent / "data" / "claims-held-out.jsonl"


def _document(sources: Path, collection: str, article: str) -> Document:
    """A Wikipedia article, or all of a prefecture's dishes as one page with a heading each."""
    if collection == "maff":
        dishes = json.loads((sources / "maff_kyodo_ryori.json").read_text("utf-8"))
        text = "\n".join(f"## {dish['name']}\n{dish['history']}" for dish in dishes if dish["prefecture"] == article)
        return Document(f"maff/{article}", f"{article}の郷土料理", text)
    return Document(f"{collection}/{article}", article, (sources / collection / f"{article}.txt").read_text("utf-8"))


@click.command(help=__doc__)
@click.argument("sources", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--claims", "labelled", default=_HELD_OUT, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--mistakes", is_flag=True, help="List the claims that it gets wrong.")
def main(sources: Path, labelled: Path, mistakes: bool) -> None:
    rows = [json.loads(line) for line in labelled.read_text("utf-8").splitlines() if line.strip()]
    try:
        pages = [_document(sources, *key) for key in dict.fromkeys((row["set"], row["article"]) for row in rows)]
    except FileNotFoundError as error:
        raise click.ClickException(f"A source text is missing: {error.filename}") from error
    started = time.process_time()
    cited = [Cited(row["claim"], (f"{row['set']}/{row['article']}",)) for row in rows]
    claims = check_claims(cited, {page.url: page for page in pages})
    seconds = time.process_time() - started

    total: Counter[str] = Counter()
    flagged: Counter[str] = Counter()
    for row, claim in zip(rows, claims, strict=True):
        group = "true" if row["supported"] else "negation" if row["kind"] == "negation" else "false"
        for name in {group, f"{group}: {row['kind']}" if group != "negation" else group}:
            total[name] += 1
            flagged[name] += claim.verdict != "supported"
        if mistakes and row["supported"] != (claim.verdict == "supported"):
            click.echo(f"[{row['kind']}] {claim.text}\n    {claim.reason or claim.quote}")
    for name in sorted(total):
        click.echo(f"{name:18} {flagged[name]:3} of {total[name]:3} flagged  {flagged[name] / total[name]:4.0%}")
    click.echo(f"{len(rows)} claims on {len(pages)} pages in {seconds:.2f} s of CPU")


if __name__ == "__main__":
    main()
