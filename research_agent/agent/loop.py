"""The loop that every style shares. Run again over a journal, it replays what was done and goes on from there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from research_agent.agent import repeats
from research_agent.agent.decider import Decider
from research_agent.agent.declaration import Record
from research_agent.agent.replies import Answer, Malformed
from research_agent.agent.transcript import Exchange, Turn
from research_agent.errors import BudgetError
from research_agent.i18n import tr
from research_agent.runs.observations import Deliverable, ReportObservation
from research_agent.runs.run import Run
from research_agent.text.plain import language_of, shorten
from research_agent.tools.base import Effect
from research_agent.tools.toolbox import Call, Outcome, Toolbox, answer_of, cut_short, ending_of, is_partial
from research_agent.types import Ending

MAX_MALFORMED_IN_A_ROW = 3
_SAID_CHARS = 400


@dataclass
class Loop:
    """`own_answer` is the model's final answer without code's notices, once there is one."""

    run: Run
    toolbox: Toolbox
    decider: Decider
    record: Record
    history: Sequence[Turn]
    turn: Turn
    max_steps: int
    own_answer: str = ""
    answer_fields: dict[str, object] = field(default_factory=dict)
    _reminded: bool = False

    def finish(self) -> Ending:
        try:
            return self._steps()
        except BudgetError as error:
            return self._hand_over(str(error))

    def _steps(self) -> Ending:
        paid = malformed = 0
        existing = self.record.existing()
        while True:
            number = len(self.turn.exchanges) + 1
            paid += not self.run.has_finished(f"model:{number}")
            if paid > self.max_steps:
                raise self.run.budget.exceeded(tr("The limit of {n} steps (--max-steps) was reached.", n=paid - 1))
            reply = self.decider.decide(number, [*self.history, self.turn], existing)
            malformed = malformed + 1 if isinstance(reply.decision, Malformed) else 0
            match reply.decision:
                case Answer() as answer:
                    if ending := self._conclude(answer, reply.said, reply.extras):
                        return ending
                case Malformed(hint):
                    if malformed > MAX_MALFORMED_IN_A_ROW and paid:
                        return self._hand_over(
                            tr("The model's replies could not be read. Try another --model or --agent.")
                        )
                    said = shorten(reply.said, _SAID_CHARS)
                    self._correct(said, f"{hint} Reply in the form that you were given.", {})
                case calls:
                    if ending := self._ended_by_tool(self._call(number, calls, reply.extras)):
                        return ending
                    if paid and repeats.is_stuck(self.turn, self.toolbox.tools):
                        return self._hand_over(tr("The model kept repeating the same call."))

    def _conclude(self, answer: Answer, said: str, extras: dict[str, object]) -> Ending | None:
        """None if the model gets its one reminder."""
        shortfall, results = self.record.shortfall(answer.declared), [each.observation for _, each in self.toolbox.done]
        # Pressed for a file when nothing was found, the model could only make its content up.
        found_nothing = bool(results) and all(map(is_partial, results)) and not (answer.declared and shortfall)
        if shortfall and not (self._reminded or found_nothing):
            self._reminded = True
            self._correct(said, shortfall.reminder, extras)
            return None
        self.own_answer, self.answer_fields, notice = answer.text, extras, shortfall.notice(self.turn.task)
        has_figures = re.search(r"\d", answer.text)
        originals = [each.notice for each in results if isinstance(each, Deliverable) and has_figures]
        text = "\n\n".join(filter(None, dict.fromkeys([answer.text, *originals, notice])))
        if found_nothing:
            return Ending("partial", text, tr("No evidence was found."), 3)
        return Ending("failed", text, notice, 1) if shortfall else Ending("done", text)

    def _correct(self, said: str, correction: str, extras: dict[str, object]) -> None:
        self.run.watcher.note(f"  ! {shorten(correction, 160)}")
        self.turn.exchanges.append(Exchange([], [correction], said, extras))

    def _call(self, number: int, calls: list[Call], extras: dict[str, object]) -> list[Outcome]:
        exchanges, tools = self.turn.exchanges, self.toolbox.tools
        last = exchanges[-1] if exchanges else Exchange([], [])
        changes = any(call.problem is None and tools[call.tool].effect is Effect.WRITE for call in calls)
        if changes and repeats.same_calls(last.calls, calls):
            # Asked twice running, an append or a purchase would count twice.
            outcomes, texts = [], repeats.results(last)
        else:
            outcomes = self.toolbox.call_all(f"tool:{number}", calls)
            texts = [outcome.observation.text for outcome in outcomes]
        texts[-1] += repeats.reminder(Exchange(calls, texts), exchanges, tools)
        exchanges.append(Exchange(calls, texts, extras=extras))
        return outcomes

    def _ended_by_tool(self, outcomes: list[Outcome]) -> Ending | None:
        """Where the model has called a result the whole answer, it could only garble it by retelling."""
        if len(outcomes) != 1 or not isinstance(result := outcomes[0].observation, ReportObservation):
            return None
        is_whole = result.finish and not result.partial and not self.record.shortfall(None)
        return ending_of(result) if is_whole or cut_short(result) else None

    def _hand_over(self, reason: str) -> Ending:
        """Written by code: there may be no budget left for the model."""
        found = dict.fromkeys(answer_of(each.observation) for _, each in self.toolbox.done)
        findings = [re.sub("</?data>\n?", "", shorten(text, 1500)).strip() for text in found][-5:]
        if language_of(self.turn.task) == "ja":
            opening = "途中で終了しました。" + "ここまでの結果:" * bool(findings)
        else:
            opening = "Stopped before the end." + " Results so far:" * bool(findings)
        lines = [opening, *findings, self.record.shortfall(None).notice(self.turn.task)]
        return Ending("partial", "\n\n".join(filter(None, lines)), reason, 3)
