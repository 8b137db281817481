"""`verify`: check a report against the pages that it cites."""

from collections import Counter
from pathlib import Path

import click

from research_agent.cli.output import json_option, note, say, say_json, table
from research_agent.types import Claim

_WORDS = {
    "ja": {
        "header": "番号,判定,文",
        "supported": "裏付けあり",
        "unsupported": "裏付けなし",
        "unreadable": "出典を読めず",
        "uncited": "出典なし",
        "quote": "引用",
        "reason": "理由",
        "url": "出典",
        "total": "全{}文",
    },
    "en": {
        "header": "#,Verdict,Sentence",
        "supported": "supported",
        "unsupported": "UNSUPPORTED",
        "unreadable": "unreadable",
        "uncited": "uncited",
        "quote": "quote",
        "reason": "reason",
        "url": "source",
        "total": "Sentences: {}",
    },
}
_QUOTE_CHARS = 160


def _existing(context: click.Context, parameter: click.Parameter, path: Path) -> Path:
    """A report saved as result.txt is found by that name."""
    from research_agent.settings import load_settings

    if not path.exists() and (saved := load_settings().output_dir / path).is_file():
        return saved
    click.Path(exists=True, dir_okay=False).convert(path, parameter, context)
    return path


@click.command("verify")
@click.argument("report", type=click.Path(path_type=Path), callback=_existing)
@click.option("--no-model", is_flag=True, help="Check by code alone, even if a model is set up.")
@click.option("--model", metavar="NAME", help="The model that judges what code leaves in doubt.")
@click.option("--docs", multiple=True, metavar="PATH", help="A file or folder that holds cited local documents.")
@json_option
def command(report: Path, no_model: bool, model: str | None, docs: tuple[str, ...], as_json: bool) -> None:
    """Check a Markdown report against the pages that it cites.

    Exits 3 if a sentence is unsupported, or if none of the cited pages could be read.
    """
    from research_agent.app.api import ResearchAgent

    claims = ResearchAgent(no_model=no_model or None, model=model, docs=docs).verify(report)
    counts = Counter(claim.verdict for claim in claims)
    if as_json:
        say_json({"claims": claims})
    elif claims:
        say(_table(claims))
    if counts["uncited"] == len(claims):
        note("Nothing was checked: no sentence cites a source by [n] with a source list, a link or a footnote.")
    if counts["unsupported"] or (counts["unreadable"] and not counts["supported"]):
        click.get_current_context().exit(3)


def _table(claims: list[Claim]) -> str:
    from research_agent.text.plain import language_of, shorten

    words = _WORDS[language_of(" ".join(claim.text for claim in claims))]
    rows: list[tuple[object, str, str]] = []
    for n, claim in enumerate(claims, 1):
        rows.append((n, words[claim.verdict], claim.text))
        details = {"reason": claim.reason, "quote": shorten(claim.quote or "", _QUOTE_CHARS), "url": claim.url}
        rows += [("", "", f"└ {words[name]}: {value}") for name, value in details.items() if value]
    counts = Counter(claim.verdict for claim in claims)
    tally = ", ".join(f"{words[verdict].lower()} {count}" for verdict, count in sorted(counts.items()))
    return f"{table(words['header'].split(','), rows)}\n\n{words['total'].format(len(claims))} ({tally})"
