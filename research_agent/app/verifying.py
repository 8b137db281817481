"""Verifying a report that is not a run's own, as one run whose steps are its reads and the judge's calls."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import ParamSpec, TypeVar
from urllib.parse import unquote

import msgspec

from research_agent.app.jobs import VerifyJob
from research_agent.app.services import Services
from research_agent.citations.formats import markdown_of
from research_agent.citations.judge import Batching
from research_agent.citations.report import VerifiedReport, verify_blocks
from research_agent.documents.readers.limits import MAX_FILE_BYTES, check_size
from research_agent.errors import BudgetError, SetupError, ToolError, UserError, exit_code_of
from research_agent.i18n import tr
from research_agent.models.model import Model
from research_agent.models.pricing import Price, cost_cap
from research_agent.reports.draft import ParsedDraft
from research_agent.reports.render import render_file
from research_agent.reports.report import Report
from research_agent.runs.budget import Budget
from research_agent.runs.result import interrupted
from research_agent.runs.run import Run, Watcher
from research_agent.runs.workspace import Workspace, confine, shown
from research_agent.text.plain import language_of
from research_agent.text.urls import is_web_address
from research_agent.types import Claim, Document, Ending, Skipped, Source

P = ParamSpec("P")
T = TypeVar("T")

MAX_REPORT_BYTES = 5 * 2**20
_TOKENS_A_CHARACTER = 1.5


def verify(
    services: Services,
    report: str | Path,
    watcher: Watcher,
    save_as: str | None = None,
    *,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> list[Claim]:
    """`save_as` names an HTML file in the output folder, for the report with its verdicts."""
    settings, journal = services.settings, services.journal()
    if save_as:
        _check_destination(save_as, settings.output_dir, report)
    markdown = settings.redact(_text_of(report) if isinstance(report, Path) else report)
    # A report from elsewhere may cite any path, so only files beside it, here or under --docs are read.
    roots = [*map(Path, settings.docs), *([Path.cwd(), report.parent] if isinstance(report, Path) else [])]
    budget = Budget(settings.timeout, cost_cap(settings))
    task = f"verify {report}" if isinstance(report, Path) else "verify"
    entry = journal.create(task, msgspec.to_builtins(VerifyJob()), None)
    run, ending = Run(entry, journal, budget, watcher), interrupted()
    with journal.holding(entry.id):
        try:
            verified = _verified(markdown, services, run, roots, is_cancelled)
            if save_as:
                title = report.stem if isinstance(report, Path) else ""
                _save(verified, title, save_as, Workspace(settings.output_dir, run, settings.home), run)
            ending = Ending("done", "", claims=verified.claims)
        except (UserError, ToolError, BudgetError) as error:
            ending = Ending("failed", "", str(error), exit_code_of(error))
            raise
        finally:
            run.close()
            journal.set_status(entry.id, "interrupted" if ending == interrupted() else ending.status, ending)
    return ending.claims


def _verified(
    markdown: str, services: Services, run: Run, roots: list[Path], is_cancelled: Callable[[], bool]
) -> VerifiedReport:
    def unless_cancelled(work: Callable[P, T]) -> Callable[P, T]:
        def checked(*args: P.args, **kwargs: P.kwargs) -> T:
            if is_cancelled():
                raise UserError(tr("The run has ended."), next_step=tr("Run `research-agent verify` again."))
            return work(*args, **kwargs)

        return checked

    read = unless_cancelled(lambda target: _read(services, run, roots, target))
    if not services.settings.has_model:
        return verify_blocks(markdown, read, None, Batching())
    model = Model(services.chat(), Price(services.settings), run)
    batching = Batching(int(model.prompt_tokens / _TOKENS_A_CHARACTER))
    verified = verify_blocks(markdown, read, unless_cancelled(model.ask), batching)
    if by_rules := sum(claim.checked_by == "rules" for claim in verified.claims):
        run.watcher.note(
            tr("A limit was reached, so {count} claim(s) were only matched by words.", count=by_rules)
            if run.budget.reached
            else tr(
                "The model's answer could not be used for {count} claim(s); they were only matched by words.",
                count=by_rules,
            )
        )
    return verified


def _read(services: Services, run: Run, roots: list[Path], target: str) -> Document:
    def read() -> Document:
        if is_web_address(target):
            return services.web.reader().read(target)
        return _read_local(target, roots, services.settings.home)

    try:
        return run.step(f"read:{target}", "read", target, lambda: replace(read(), links=()), Document)
    except (ToolError, BudgetError) as error:
        run.watcher.note(tr("Cannot read {name}: {reason}", name=target, reason=error))
        raise ToolError(str(error)) from error


def _check_destination(name: str, output_dir: Path, report: str | Path) -> None:
    next_step = tr("Give a name such as checked.html.")
    try:
        path = confine(output_dir, name)
    except ToolError as error:
        raise SetupError(str(error), next_step=next_step) from error
    if path.suffix.lower() != ".html":
        raise SetupError(tr("The verdicts can be saved only as HTML."), next_step=next_step)
    if isinstance(report, Path) and path == report.resolve():
        raise SetupError(tr("{name} is the report itself.", name=name), next_step=next_step)


def _save(verified: VerifiedReport, title: str, name: str, workspace: Workspace, run: Run) -> None:
    """`title` is for a report that opens with none."""
    claims, documents, blocks = verified.claims, verified.documents, verified.blocks
    numbers = {url: n for n, url in enumerate(documents, 1)}
    titled = bool(blocks) and (blocks[0][0].kind, blocks[0][0].level) == ("heading", 1)
    outcomes = {cited: (cited, claim) for cited, claim in verified.verdicts.items()}
    unread = {claim.url: claim.reason or "" for claim in claims if claim.verdict == "unreadable" and claim.url}
    report = Report(
        question=blocks[0][0].sentences[0].text if titled else title,
        status="done",
        language=language_of(" ".join(claim.text for claim in claims[:100])),
        date=run.began.date().isoformat(),
        body=ParsedDraft("", blocks[titled:], (), numbers).body(outcomes),
        sources=[Source(numbers[url], url, page.title or url, page.published) for url, page in documents.items()],
        claims=claims,
        skipped=[Skipped(url, reason) for url, reason in unread.items()],
    )
    page = render_file(report, name)
    path = run.step("save", "write", name, lambda: shown(workspace.write(name, page)), str)
    run.watcher.note(tr("Saved {path}", path=path))


def _text_of(path: Path) -> str:
    try:
        check_size(path.stat().st_size, MAX_FILE_BYTES)
        return markdown_of(path.read_bytes(), path.name)
    except (OSError, ToolError) as error:
        raise UserError(
            tr("Cannot read {name}: {reason}", name=path, reason=error),
            next_step=tr("Give a report in Markdown, plain text, HTML, Word (.docx) or PDF."),
        ) from error


def _read_local(target: str, roots: list[Path], home: Path) -> Document:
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
                return read_file(real, home)
    raise ToolError(tr("There is no such file here. Name its folder with --docs."))
