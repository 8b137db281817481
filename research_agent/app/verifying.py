"""Verifying a report that is not a run's own."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from research_agent.app.services import Services
from research_agent.citations.formats import markdown_of
from research_agent.citations.report import verify_report
from research_agent.errors import ToolError, UserError
from research_agent.models.model import Model
from research_agent.models.pricing import cost_cap, price_of
from research_agent.runs.budget import Budget
from research_agent.runs.run import Run, Watcher
from research_agent.types import Claim, Document, Ending

MAX_REPORT_BYTES = 5 * 2**20
_JUDGE_CHARS = 12_000


def verify(services: Services, report: str | Path, watcher: Watcher) -> list[Claim]:
    settings = services.settings
    roots = [Path(path) for path in settings.docs]
    # A report from elsewhere may cite any path, so only files beside it, here or under --docs are read.
    folders = [Path.cwd(), report.parent] if isinstance(report, Path) else []

    def read(target: str) -> Document:
        try:
            is_web = target.lower().startswith(("http://", "https://"))
            page = services.web.reader().read(target) if is_web else _read_local(target, [*roots, *folders])
        except ToolError as error:
            watcher.note(f"Cannot read {target}: {error}")
            raise
        return replace(page, title=settings.redact(page.title), text=settings.redact(page.text))

    markdown = settings.redact(_text_of(report) if isinstance(report, Path) else report)
    if not settings.has_model:
        return verify_report(markdown, read)
    context = services.chat().context_tokens
    chars = min(_JUDGE_CHARS, context // 2) if context else _JUDGE_CHARS
    return verify_report(markdown, read, ask=lambda _, *prompt: _judge(services, watcher, *prompt), prompt_chars=chars)


def _judge(services: Services, watcher: Watcher, instructions: str, material: str, max_tokens: int) -> str:
    """The one model call, as a run of its own, so that what it cost is on record."""
    settings, journal = services.settings, services.journal()
    entry = journal.create("verify", {"job": "verify"}, None)
    run = Run(entry, journal, Budget(settings.timeout, cost_cap(settings)), watcher)
    model, ending = (
        Model(services.chat(), price_of(settings), run),
        Ending("failed", "", "The model did not answer.", 1),
    )
    with journal.holding(entry.id):
        try:
            ending = Ending("done", model.ask("judge", instructions, material, max_tokens))
        finally:
            run.close()
            journal.set_status(entry.id, ending.status, ending)
    return ending.answer


def _text_of(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_REPORT_BYTES:
            raise UserError(f"{path} is over {MAX_REPORT_BYTES // 2**20} MB.", next_step="Verify it in parts.")
        return markdown_of(path.read_bytes(), path.name)
    except (OSError, ToolError) as error:
        raise UserError(f"Cannot read {path}: {error}", next_step="Give a Markdown or text file.") from error


def _read_local(target: str, roots: list[Path]) -> Document:
    from research_agent.documents.readers.extract import read_file

    for root in roots:
        folder = root if root.is_dir() else root.parent
        for path in (place / name for name in (target, unquote(target)) for place in (folder, Path.cwd())):
            try:
                real, real_root = path.resolve(), root.resolve()
                if not (real.is_relative_to(real_root) and real.is_file()):
                    continue
            except (OSError, ValueError, RuntimeError):
                continue
            if not any(part.startswith(".") for part in real.relative_to(real_root).parts):
                return read_file(real)
    raise ToolError("There is no such file here. Name its folder with --docs.")
