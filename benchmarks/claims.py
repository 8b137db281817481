"""Score the verifier on labelled claims, by balanced accuracy.

    python benchmarks/claims.py FILE [--half even|odd] [--sample N [--fresh]] [--judge MODEL] [--mistakes]

FILE has one JSON object a line: {"set", "claim", "source", "supported"}. A claim passes if each of its sentences is
supported. The judge is reached through OPENAI_BASE_URL and OPENAI_API_KEY.
"""

import json
import random
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

import click

from research_agent.citations.check import Checker
from research_agent.citations.claims import Cited
from research_agent.citations.judge import Ask, Batching
from research_agent.text.sentences import split_sentences
from research_agent.types import Document

Row = dict[str, Any]


def _sampled(rows: list[Row], size: int, *, fresh: bool) -> list[Row]:
    """As many true as false claims of each set, in an order that tells nothing."""
    groups = defaultdict(list)
    for row in rows:
        groups[row["set"], row["supported"]].append(row)
    chance, chosen = random.Random(0), []
    for group in groups.values():
        first = chance.sample(group, min(len(group), size // len(groups)))
        rest = [row for row in group if row not in first]
        chosen += [*random.Random(1).sample(rest, len(rest)), *first][: len(first)] if fresh else first
    return chance.sample(chosen, len(chosen))


def asking(model: str) -> Ask:
    from openai import OpenAI

    client = OpenAI(timeout=1800)

    def ask(name: str, instructions: str, material: str, max_tokens: int) -> str:
        reply = client.chat.completions.create(
            model=model, messages=[{"role": "system", "content": instructions}, {"role": "user", "content": material}]
        )
        return reply.choices[0].message.content or ""

    return ask


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--half", type=click.Choice(["even", "odd"]), help="Every other line: tune on even, report odd.")
@click.option("--sample", type=click.IntRange(1), help="This many claims, always the same.")
@click.option("--fresh", is_flag=True, help="Others than the first sample's, as far as there are enough.")
@click.option("--judge", metavar="MODEL", help="The model that judges; without it, the rules alone.")
@click.option("--mistakes", is_flag=True, help="List the claims that it gets wrong.")
def main(file: Path, half: str | None, sample: int | None, fresh: bool, judge: str | None, mistakes: bool) -> None:
    rows = [json.loads(line) for line in file.read_text("utf-8").split("\n") if line.strip()]
    rows = rows[half == "odd" :: 2] if half else rows
    rows = _sampled(rows, sample, fresh=fresh) if sample else rows
    documents = {str(n): Document(str(n), "", row["source"]) for n, row in enumerate(rows)}
    cited = [[Cited(text, (str(n),)) for text in split_sentences(row["claim"])] for n, row in enumerate(rows)]
    started = time.process_time()
    checker = Checker(documents, asking(judge) if judge else None, Batching(at_once=64))
    verdicts = iter(checker.check([each for own in cited for each in own]))
    seconds = time.process_time() - started

    right: dict[str, dict[bool, list[bool]]] = defaultdict(lambda: defaultdict(list))
    ways: Counter[str | None] = Counter()
    for row, own in zip(rows, cited, strict=True):
        claims = [next(verdicts) for _ in own]
        ways.update(claim.checked_by for claim in claims)
        is_right = all(claim.verdict == "supported" for claim in claims) == row["supported"]
        right[row["set"]][row["supported"]].append(is_right)
        for claim in claims if mistakes and not is_right else ():
            click.echo(f"[{row['set']}, {row['supported']}] {claim.text}\n    {claim.reason or claim.quote}")
    scores = []
    for name, by_label in sorted(right.items()):
        true, false = by_label[True], by_label[False]
        scores.append(50 * (mean(true) + mean(false)))
        passed = f"{sum(true)} of {len(true)} true passed, {sum(false)} of {len(false)} false flagged"
        click.echo(f"{name:10} {scores[-1]:5.1f}  {passed}")
    click.echo(f"{'mean':10} {mean(scores):5.1f}  {len(rows)} claims, {seconds:.1f} s of CPU, checked by {dict(ways)}")


if __name__ == "__main__":
    main()
