"""The loop that every style shares. Run again over a journal, it replays what was done and goes on from there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from research_agent.agent import repeats
from research_agent.agent.decider import Decider
from research_agent.agent.honesty import find_shortfall, not_saved_notice, unsaved_files
from research_agent.agent.replies import Answer, Malformed
from research_agent.agent.transcript import Exchange, Turn
from research_agent.errors import BudgetError
from research_agent.text.plain import language_of, shorten
from research_agent.tools.base import Effect
from research_agent.tools.kit import Kit
from research_agent.tools.toolbox import Call, Outcome, Toolbox
from research_agent.types import Ending

MAX_MALFORMED_IN_A_ROW = 3
_FORECAST_VALUE = re.compile(r"\d\s*(?:℃|°|度|[%％]|degrees)")
_SAID_CHARS = 400


@dataclass
class Loop:
    kit: Kit
    toolbox: Toolbox
    decider: Decider
    history: Sequence[Turn]
    turn: Turn
    ended_with_report: bool = False
    _found: list[str] = field(default_factory=list)
    _came_up_empty: list[bool] = field(default_factory=list)  # for each call that ran

    def run(self) -> Ending:
        try:
            return self._steps()
        except BudgetError as error:
            return self._hand_over(str(error))

    def _steps(self) -> Ending:
        exchanges, run = self.turn.exchanges, self.kit.run
        paid = malformed = 0
        reminded = False
        while True:
            number = len(exchanges) + 1
            paid += not run.has_finished(f"model:{number}")
            if paid > self.kit.settings.max_steps:
                raise run.budget.exceeded(f"The limit of {paid - 1} steps (--max-steps) was reached.")
            reply = self.decider.decide(number, [*self.history, self.turn])
            malformed = malformed + 1 if isinstance(reply.decision, Malformed) else 0
            match reply.decision:
                case Answer(text):
                    shortfall = find_shortfall(text, self.kit, self.toolbox.tools)
                    if self._found_nothing() and not (shortfall and shortfall.is_false):
                        # Pressed for the file now, the model could only make its content up.
                        answer = f"{text}\n\n{shortfall.notice}" if shortfall else text
                        return Ending("partial", answer, "No evidence was found.", 3)
                    if shortfall is None:
                        return Ending("done", self._with_forecasts(text))
                    if reminded:
                        answer = shortfall.notice if shortfall.is_false else f"{text}\n\n{shortfall.notice}"
                        return Ending("failed", answer, shortfall.notice, 1)
                    reminded = True
                    self._correct(reply.said, shortfall.reminder)
                case Malformed(hint):
                    if malformed > MAX_MALFORMED_IN_A_ROW and paid:
                        return self._hand_over("The model's replies could not be read. Try another --model or --agent.")
                    self._correct(shorten(reply.said, _SAID_CHARS), f"{hint} Reply in the form that you were given.")
                case calls:
                    outcomes = self._call(number, calls, reply.extras)
                    if ending := self._finished_by_report(calls, outcomes):
                        return ending
                    if paid and repeats.is_stuck(self.turn):
                        return self._hand_over("The model kept repeating the same call.")

    def _found_nothing(self) -> bool:
        return self.kit.task.is_plain_research and bool(self._came_up_empty) and all(self._came_up_empty)

    def _with_forecasts(self, answer: str) -> str:
        """Models misread tables, and JMA's terms ask that its values pass on unchanged and credited."""
        if not _FORECAST_VALUE.search(answer):
            return answer
        forecasts = [
            text
            for exchange in self.turn.exchanges
            for call, text in zip(exchange.calls, repeats.results(exchange), strict=False)
            if call.tool == "weather" and not text.startswith("Error: ")
        ]
        return "\n\n".join([answer, *dict.fromkeys(forecasts)])

    def _correct(self, said: str, correction: str) -> None:
        self.kit.run.watcher.note(f"  ! {shorten(correction, 160)}")
        self.turn.exchanges.append(Exchange([], [correction], said))

    def _call(self, number: int, calls: list[Call], extras: dict[str, object]) -> list[Outcome]:
        exchanges = self.turn.exchanges
        last = exchanges[-1] if exchanges else Exchange([], [])
        changes = any(call.problem is None and self.toolbox.tools[call.tool].effect is Effect.WRITE for call in calls)
        if changes and repeats.same_calls(last.calls, calls):
            # Asked twice running, an append or a purchase would count twice.
            outcomes, texts = [], repeats.results(last)
        else:
            outcomes = self.toolbox.call_all(f"tool:{number}", calls)
            texts = [outcome.observation.text for outcome in outcomes]
        self._found += [each.observation.answer or each.observation.text for each in outcomes if not each.error]
        self._came_up_empty += [each.observation.partial for each in outcomes if not each.error]
        if repeats.times_seen(Exchange(calls, texts), exchanges):
            texts[-1] += repeats.REMINDER
        exchanges.append(Exchange(calls, texts, extras=extras))
        return outcomes

    def _finished_by_report(self, calls: list[Call], outcomes: list[Outcome]) -> Ending | None:
        """When a report is all that was asked for, the model has nothing to add, and could only garble it."""
        if [call.tool for call in calls] != ["research"] or not outcomes or outcomes[0].error:
            return None
        report = outcomes[0].observation
        if report.cut_short:
            return Ending("partial", report.answer or "", report.cut_short, 3)
        if report.partial or report.answer is None or not self.kit.task.is_plain_research or unsaved_files(self.kit):
            return None
        self.ended_with_report = True
        return Ending("done", report.answer)

    def _hand_over(self, reason: str) -> Ending:
        """Written by code: there may be no budget left for the model."""
        findings = [re.sub("</?data>\n?", "", shorten(text, 1500)).strip() for text in dict.fromkeys(self._found)][-5:]
        if language_of(self.turn.task) == "ja":
            lines = ["途中で終了しました。" + "ここまでの結果:" * bool(findings), *findings]
        else:
            lines = ["Stopped before the end." + " Results so far:" * bool(findings), *findings]
        if unsaved := unsaved_files(self.kit):
            lines.append(not_saved_notice(unsaved, self.turn.task))
        return Ending("partial", "\n\n".join(lines), reason, 3)
