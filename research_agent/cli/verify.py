"""`verify`: check a report against the pages that it cites."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from research_agent.cli.output import json_option, note, say, say_json, table
from research_agent.i18n import tr

if TYPE_CHECKING:
    from research_agent.types import Claim

_WORDS = {
    "ja": {
        "header": "番号,判定,文",
        "supported": "裏付けあり",
        "unsupported": "裏付けなし",
        "unreadable": "出典を読めず",
        "uncited": "出典なし",
        "inference": "考察",
        "gap": "記載なし",
        "checked": "確認",
        "copy": "原文どおり",
        "model": "モデルが判定",
        "rules": "語句の一致のみ",
        "calculation": "再計算済み",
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
        "inference": "inference",
        "gap": "gap",
        "checked": "checked",
        "copy": "copied word for word",
        "model": "judged by a model",
        "rules": "only matched by words",
        "calculation": "recomputed",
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
@click.option("-o", "--output", metavar="FILE.html", help="Save the report with each verdict and quote in place.")
@click.option("--no-model", is_flag=True, help="Only match words, even if a model is set up.")
@click.option("--model", metavar="NAME", help="The model that judges each claim.")
@click.option("--docs", multiple=True, metavar="PATH", help="A file or folder that holds cited local documents.")
@click.option("--output-dir", metavar="DIR", help="Where -o saves; by default outputs/.")
@click.option("--timeout", type=float, metavar="SECONDS", help="After this, the rest is only matched by words.")
@click.option("--max-cost", type=float, metavar="USD", help="Past this, the rest is only matched by words.")
@json_option
def command(report: Path, output: str | None, no_model: bool, as_json: bool, **settings: Any) -> None:
    """Check a report (Markdown, text, HTML, Word or PDF) against the pages that it cites.

    Exits 3 if a claim is unsupported, or if nothing could be checked.
    """
    from research_agent.app.services import Services
    from research_agent.app.verifying import verify
    from research_agent.runs.run import Watcher
    from research_agent.settings import load_settings

    with closing(Services(load_settings(no_model=no_model or None, **settings))) as services:
        claims = verify(services, report, Watcher(note), output)
    if as_json:
        say_json({"claims": claims})
    elif claims:
        say(_table(claims))
    verdicts = {claim.verdict for claim in claims}
    if verdicts <= {"uncited"}:
        note(tr("Nothing was checked: no statement cites a source by [n] with a source list, a link or a footnote."))
    if "unsupported" in verdicts or "supported" not in verdicts:
        click.get_current_context().exit(3)


def _table(claims: list["Claim"]) -> str:
    from research_agent.text.plain import language_of, shorten

    words = _WORDS[language_of(" ".join(claim.text for claim in claims[:100]))]
    labels = [words[claim.kind if claim.kind in ("inference", "gap") else claim.verdict] for claim in claims]
    rows: list[tuple[object, str, str]] = []
    for n, (claim, label) in enumerate(zip(claims, labels, strict=True), 1):
        rows.append((n, label, claim.text))
        recomputed = claim.kind == "calculation" and claim.verdict == "supported"
        details = {
            "reason": claim.reason,
            "quote": shorten(claim.quote or "", _QUOTE_CHARS),
            "url": " ".join(claim.urls),
            "checked": claim.url and words.get("calculation" if recomputed else claim.checked_by or ""),
        }
        rows += [("", "", f"└ {words[name]}: {value}") for name, value in details.items() if value]
    ways = Counter(words[claim.checked_by] for claim in claims if claim.checked_by and claim.url)
    tally, how = (", ".join(f"{name.lower()} {n}" for name, n in each.items()) for each in (Counter(labels), ways))
    lines = [table(words["header"].split(","), rows), "", f"{words['total'].format(len(claims))} ({tally})"]
    return "\n".join([*lines, f"{words['checked'].capitalize()}: {how}"] if how else lines)
