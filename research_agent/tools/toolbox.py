"""Running tool calls: approval, order, the journal, and errors as observations."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from research_agent.errors import SetupError, ToolError
from research_agent.i18n import in_english, tr
from research_agent.runs.observations import Deliverable, Observation, ReportObservation
from research_agent.runs.run import Run
from research_agent.runs.seen import Seen
from research_agent.text.plain import shorten
from research_agent.tools.base import Effect, Tool
from research_agent.types import Ending

MAX_CALLS_PER_REPLY = 16
# Past the deadline, a report still has this long to save what it found.
HANDOVER_SECONDS = 5.0


@dataclass(frozen=True)
class Call:
    """`problem` says why a native call cannot run; it still needs a reply under its id."""

    tool: str
    args: dict[str, Any]
    id: str = ""
    problem: str | None = None

    def __str__(self) -> str:
        return f"{self.tool}({', '.join(f'{k}={json.dumps(v, ensure_ascii=False)}' for k, v in self.args.items())})"


@dataclass(frozen=True)
class Outcome:
    call: Call
    observation: Observation
    error: ToolError | None = None


class Toolbox:
    """`done` holds the calls that have succeeded, each with its tool's effect."""

    def __init__(self, tools: Sequence[Tool], run: Run, seen: Seen, *, approves_all: bool = False) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.done: list[tuple[Effect, Outcome]] = []
        self._run, self._seen, self._approves_all = run, seen, approves_all
        if twice := {tool.name for tool in tools if self.tools[tool.name] is not tool}:
            raise SetupError(
                tr("Two tools are named {name}.", name=", ".join(sorted(twice))),
                next_step=tr("Rename yours, or leave the other's bundle out of --tools."),
            )

    def call_alone(self, call: Call) -> Ending:
        """The ending of a run that is this one call."""
        outcome = self._finish(call, self._start("tool:1.0", call), tells_failure=False)
        if outcome.error:
            raise outcome.error
        return ending_of(outcome.observation)

    def do_alone(self, name: str, args: dict[str, Any], work: Callable[[], Observation]) -> Ending:
        """The ending of a run that is this one piece of work, which the user asked for, on record as a call."""
        self.tools[name] = Tool(name, "", Effect.WRITE, lambda **_: work(), returns=ReportObservation)
        return self.call_alone(Call(name, args))

    def call_all(self, key: str, calls: Sequence[Call]) -> list[Outcome]:
        """Reads run side by side; anything else waits for all that was asked before it, and runs alone."""
        outcomes: list[Outcome] = []
        running: list[tuple[Call, Future[Observation]]] = []

        def collect() -> None:
            outcomes.extend(self._finish(*each) for each in running)
            running.clear()

        for index, call in enumerate(calls):
            alone = call.problem is None and self.tools[call.tool].effect is not Effect.READ
            if alone:
                collect()
            running.append((call, self._start(f"{key}.{index}", call)))
            if alone:
                collect()
        collect()
        return outcomes

    def _start(self, key: str, call: Call) -> Future[Observation]:
        run = self._run
        if call.problem:
            refused: Future[Observation] = Future()
            refused.set_exception(ToolError(call.problem))
            return refused
        replayed = run.has_finished(key)
        run.watcher.note(f"{'= ' if replayed else '> '}{shorten(str(call), 160)}")
        refusal = None if replayed else self._refusal(key, call)

        def work() -> Observation:
            if refusal:
                raise ToolError(refusal)
            try:
                result = self.tools[call.tool].call(**_encodable(call.args))
            except OSError as error:
                raise ToolError(f"{call.tool} failed: {error.strerror or error}.") from error
            return result if isinstance(result, Observation) else Observation(result)

        request = {"tool": call.tool, "args": call.args}
        return run.start(key, "tool", request, work, self.tools[call.tool].returns, lambda seen: not cut_short(seen))

    def _refusal(self, key: str, call: Call) -> str | None:
        tool, run, args = self.tools[call.tool], self._run, _encodable(call.args)
        if tool.effect in (Effect.ACT, Effect.SEND) and run.journal.step(run.id, key):
            return "This call was interrupted and may have taken effect, so it was not repeated. Tell the user."
        try:
            concern = tool.concern(**args) if tool.concern else None
        except (ToolError, OSError) as error:
            return str(error)
        if tool.effect is Effect.SEND:
            concern = tr("It can act outside this program.")
        if concern is None and tool.asks_first and run.watcher.can_ask and tool.name not in self._seen.allowed_tools:
            concern = tr(
                "Its server does not say whether it changes anything. If you allow it, you are not asked again."
            )
        if concern is None or self._approves_all or run.watcher.approve(f"{call}\n{concern}"):
            if tool.asks_first and run.watcher.can_ask:
                self._seen.allowed_tools.add(tool.name)
            return None
        return tr("Not done: the user has not approved it (--yes would). {concern}", concern=concern)

    def _finish(self, call: Call, future: Future[Observation], *, tells_failure: bool = True) -> Outcome:
        effect = Effect.READ if call.problem else self.tools[call.tool].effect
        try:
            observation = self._run.wait(future, HANDOVER_SECONDS if effect is Effect.WRITE else 0)
        except ToolError as error:
            problem = self._run.journal.settings.redact(str(error))
            if tells_failure:
                self._run.watcher.note(f"  ! {shorten(' '.join(problem.split()), 240)}")
            return Outcome(call, Observation(f"Error: {in_english(problem)}"), error)
        self._seen.add(observation)
        self.done.append((effect, outcome := Outcome(call, observation)))
        return outcome


def answer_of(observation: Observation) -> str:
    return (observation.answer if isinstance(observation, Deliverable) else None) or observation.text


def is_partial(observation: Observation) -> bool:
    return isinstance(observation, ReportObservation) and observation.partial


def cut_short(observation: Observation) -> str | None:
    return observation.cut_short if isinstance(observation, ReportObservation) else None


def ending_of(observation: Observation) -> Ending:
    if is_partial(observation):
        return Ending("partial", answer_of(observation), cut_short(observation) or tr("No evidence was found."), 3)
    return Ending("done", answer_of(observation))


def _encodable(args: dict[str, Any]) -> dict[str, Any]:
    """Without lone surrogates, the halves of an emoji that a model cut in two."""
    return dict(json.loads(json.dumps(args, ensure_ascii=False, default=str).encode(errors="ignore")))
