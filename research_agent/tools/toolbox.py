"""Running tool calls: approval, order, the journal, and errors as observations."""

import json
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from research_agent.errors import SetupError, ToolError
from research_agent.text.plain import shorten
from research_agent.tools.base import Effect, Observation, Tool
from research_agent.tools.kit import Kit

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
    observation: Observation
    error: ToolError | None = None


class Toolbox:
    def __init__(self, tools: Sequence[Tool], kit: Kit) -> None:
        self.tools, self._kit = {tool.name: tool for tool in tools}, kit
        if twice := {tool.name for tool in tools if self.tools[tool.name] is not tool}:
            raise SetupError(
                f"Two tools are named {', '.join(sorted(twice))}.",
                next_step="Rename yours, or leave the other's bundle out of --tools.",
            )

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
        run = self._kit.run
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
        return run.start(key, "tool", request, work, Observation, lambda result: not result.cut_short)

    def _refusal(self, key: str, call: Call) -> str | None:
        tool, run, args = self.tools[call.tool], self._kit.run, _encodable(call.args)
        if tool.effect in (Effect.ACT, Effect.SEND) and run.journal.step(run.id, key):
            return "This call was interrupted and may have taken effect, so it was not repeated. Tell the user."
        try:
            concern = "It can act outside this program." if tool.effect is Effect.SEND else tool.concern(**args)
        except (ToolError, OSError) as error:
            return str(error)
        if concern is None or self._kit.settings.yes or run.watcher.approve(f"{call}\n{concern}"):
            return None
        return f"Not done: the user has not approved it (--yes would). {concern}"

    def _finish(self, call: Call, future: Future[Observation]) -> Outcome:
        effect, memory = None if call.problem else self.tools[call.tool].effect, self._kit.memory
        try:
            observation = self._kit.run.wait(future, HANDOVER_SECONDS if effect is Effect.WRITE else 0)
        except ToolError as error:
            problem = self._kit.settings.redact(str(error))
            self._kit.run.watcher.note(f"  ! {shorten(' '.join(problem.split()), 240)}")
            return Outcome(Observation(f"Error: {problem}"), error)
        memory.absorb(observation)
        memory.changed |= effect is Effect.WRITE
        memory.acted |= effect in (Effect.ACT, Effect.SEND)
        return Outcome(observation)


def _encodable(args: dict[str, Any]) -> dict[str, Any]:
    """Without lone surrogates, the halves of an emoji that a model cut in two."""
    return dict(json.loads(json.dumps(args, ensure_ascii=False, default=str).encode(errors="ignore")))
