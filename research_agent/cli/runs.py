"""`runs`: past runs."""

import json
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Any

import click

from research_agent.cli.options import budget_options
from research_agent.cli.output import json_option, say, say_json, table
from research_agent.cli.running import open_runner, show, status_name, terminal
from research_agent.i18n import tr
from research_agent.text.plain import language_of, shorten

if TYPE_CHECKING:
    from research_agent.runs.journal import StepEntry

_SHOWN_CHARS = 300


@click.group("runs")
def command() -> None:
    """Show, resume and undo past runs.

    ID is a run's id, a part of it that no other has, or `last`.
    """


@command.command("list")
@click.option("--limit", type=click.IntRange(1, 10**9), metavar="N", help="Only the newest N.")
@json_option
def list_runs(limit: int | None, as_json: bool) -> None:
    """List runs, newest first."""
    with open_runner() as runner:
        entries = runner.services.journal().recent(limit)
    rows = [
        {"run_id": each.id, "task": each.task, "status": each.status, "started": _time(each.started)}
        for each in entries
    ]
    if as_json:
        say_json(rows)
    else:
        lines = [(each.id, status_name(each.status), shorten(each.task, 60)) for each in entries]
        say(table(("ID", tr("Status"), tr("Task")), lines) if lines else tr("There are no runs yet."))


@command.command("show")
@click.argument("name", metavar="ID")
@click.option("--full", is_flag=True, help="Print prompts, replies and results whole.")
@json_option
def show_run(name: str, full: bool, as_json: bool) -> None:
    """Show a run's prompts, replies, tool calls, timings and cost."""
    from research_agent.runs.receipt import receipt

    with open_runner() as runner:
        entry = runner.services.journal().find(name)
        result = runner.result_of(entry)
        steps = [step for step in runner.services.journal().steps(entry.id) if step.kind != "memo"]
    if as_json:
        say_json(asdict(result) | {"task": entry.task, "started": _time(entry.started), "journal": steps})
        return
    say(f"{entry.task}\n{_time(entry.started)}, {status_name(entry.status)}\n")
    for step in steps:
        say(f"{step.key}  {tr('unfinished') if step.seconds is None else f'{step.seconds:.2f} s'}")
        for label, text in _details(step, full):
            say(
                f"  {label}: "
                + (text.replace("\n", "\n    ") if full else shorten(" ".join(text.split()), _SHOWN_CHARS))
            )
    say("\n".join(filter(None, ["\n" + result.answer, receipt(result, language_of(entry.task)), result.error])))


@command.command("resume")
@click.argument("name", metavar="ID")
@budget_options
@click.option("--mcp", multiple=True, metavar="COMMAND_OR_URL", help="A server of the run, if it held credentials.")
@json_option
def resume_run(name: str, mcp: tuple[str, ...], as_json: bool, **budgets: Any) -> int:
    """Go on from the last finished step. Steps and time count anew; cost counts from the run's start."""
    with open_runner() as runner:
        entry = runner.services.journal().find(name)
        return show(lambda: runner.resume(entry.id, terminal(), mcp, **budgets), entry.task, as_json)


@command.command("undo")
@click.argument("name", metavar="ID")
@json_option
def undo_run(name: str, as_json: bool) -> None:
    """Restore the files and pantry amounts that a run changed."""
    with open_runner() as runner:
        restored = runner.undo(name)
    say_json({"undone": restored}) if as_json else say("\n".join(restored) or tr("This run has nothing to undo."))


@command.command("prune")
@click.option("--older-than", "days", type=click.FloatRange(0), default=30.0, show_default=True, metavar="DAYS")
@click.option("--sessions", is_flag=True, help="Also forget the conversations that have no newer run.")
@json_option
def prune_runs(days: float, sessions: bool, as_json: bool) -> None:
    """Forget old runs and cached pages. A pruned run can no longer be undone."""
    from research_agent.web.cache import prune_cache

    with open_runner() as runner:
        runs = runner.services.journal().prune(days, sessions=sessions)
        pages = prune_cache(runner.settings.home, days)
    say_json({"runs": runs, "pages": pages}) if as_json else say(
        tr("Removed {runs} runs and {pages} cached pages.", runs=runs, pages=pages)
    )


def _time(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp).astimezone().isoformat(timespec="seconds")


def _details(step: "StepEntry", full: bool) -> list[tuple[str, str]]:
    def text(value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    if step.kind == "model":
        messages = step.request["messages"][0 if full else -1 :]
        details = [(each["role"], text(each.get("content") or each.get("tool_calls"))) for each in messages]
        if reply := step.result:
            details.append(("reply", text(reply["message"].get("tool_calls") or reply["message"]["content"])))
            cost = "" if reply["cost_usd"] is None else f", ${reply['cost_usd']:.6f}"
            details.append(("tokens", f"{reply['input_tokens']} in, {reply['output_tokens']} out{cost}"))
    else:
        details = [("asked", text(step.request))]
        if step.result is not None:
            details.append(("result", text(step.result["text"] if isinstance(step.result, dict) else step.result)))
    return details + ([("error", step.error)] if step.error else [])
