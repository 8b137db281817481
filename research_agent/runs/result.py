"""A run's result, put together from its journal, so that it holds what happened and nothing else."""

from dataclasses import replace

import msgspec

from research_agent.i18n import tr
from research_agent.runs.changes import FileChanges
from research_agent.runs.journal import Journal, RunEntry
from research_agent.runs.observations import ReportObservation
from research_agent.runs.workspace import shown
from research_agent.types import Ending, Result, Source, ToolStep, Usage


def interrupted() -> Ending:
    return Ending("partial", "", tr("Interrupted."), 130, can_resume=True)


def result_of(journal: Journal, entry: RunEntry, pantry_changes: list[str]) -> Result:
    unfinished = Ending("partial", "", tr("Still running."), 130) if entry.status == "running" else interrupted()
    ending = msgspec.convert(entry.ending, Ending) if entry.ending else unfinished
    steps = sorted(journal.steps(entry.id, "tool"), key=lambda step: [int(n) for n in step.key[5:].split(".")])
    observations = [msgspec.convert(step.result, ReportObservation) for step in steps if step.result]
    sources: dict[str, Source] = {}
    evidence = []
    for seen in observations:
        number = {
            source.n: sources.setdefault(source.url, replace(source, n=len(sources) + 1)).n for source in seen.sources
        }
        evidence += [replace(passage, source=number[passage.source]) for passage in seen.evidence]
    changes = FileChanges(journal, entry.id)
    return Result(
        status=ending.status,
        answer=ending.answer,
        run_id=entry.id,
        steps=[ToolStep(step.request["tool"], step.request["args"], step.result is not None) for step in steps],
        files=[shown(path) for path in changes.written()],
        replaced=[shown(path) for path in changes.replaced()],
        sources=list(sources.values()),
        evidence=evidence,
        claims=[*(claim for seen in observations for claim in seen.claims), *ending.claims],
        usage=usage_of(journal, entry.id),
        skipped=list(dict.fromkeys(skipped for seen in observations for skipped in seen.skipped)),
        pantry_changes=pantry_changes,
        choices=ending.choices,
        error=ending.error,
        exit_code=ending.exit_code,
        can_resume=ending.can_resume and entry.status != "undone",
    )


def usage_of(journal: Journal, run_id: str) -> Usage:
    replies = [step.result for step in journal.steps(run_id, "model") if step.result]
    costs = [reply["cost_usd"] for reply in replies]
    return Usage(
        model_calls=len(replies),
        input_tokens=sum(reply["input_tokens"] for reply in replies),
        output_tokens=sum(reply["output_tokens"] for reply in replies),
        cost_usd=None if None in costs else round(sum(costs), 10),
    )
