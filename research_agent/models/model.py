"""The model as one run sees it: each call is a step, paid for once and within the cost cap."""

import dataclasses
import json
import re
from typing import Any

from research_agent.errors import UserError
from research_agent.i18n import tr
from research_agent.models.client import ChatClient, Sender
from research_agent.models.completion import THOUGHT_FIELDS, Completion, OnText
from research_agent.models.failures import RejectedCallError, overflow_error, refusal_error
from research_agent.models.pricing import Price, cost_cap, estimate_tokens
from research_agent.runs.run import Run

SHORTEST_USEFUL_REPLY = 100
SMALLEST_CONTEXT = 2000
# Even where the context is far larger: each step resends the prompt, and pays for it.
PROMPT_TOKENS = 20_000
REPORT_PROMPT_TOKENS = 80_000
REPLY_TOKENS = 8_000
THINKING_TOKENS = 2_000
THINKING_TRIES = 3
# Of the cost cap, for one report prompt, so that a dear model still gets to write and to check.
PROMPT_SHARE_OF_CAP = 0.25
# A report's prompt fills its room, and a small model's tokenizer may spend a quarter more on Japanese than we estimate.
_SMALL_CONTEXT, _SHARE_IN_A_SMALL_CONTEXT = 8192, 0.8
# Paid calls that came to nothing are journalled as replies, so that a resumed run takes the same turn after them.
_PROMPT_CUT, _CALL_REJECTED = "prompt_cut", "call_rejected"
_THINKING = re.compile(r"\A.*</think(?:ing)?>|\A\s*<think(?:ing)?>.*", re.DOTALL)


class Model:
    def __init__(self, client: ChatClient, price: Price, run: Run) -> None:
        self.client, self._price, self._run = client, price, run

    @property
    def reply_tokens(self) -> int:
        context = self.client.context_tokens
        return min(REPLY_TOKENS, context // 4) if context else REPLY_TOKENS

    @property
    def prompt_tokens(self) -> int:
        context = self.client.context_tokens
        return min(PROMPT_TOKENS, context - self.reply_tokens) if context else PROMPT_TOKENS

    @property
    def report_prompt_tokens(self) -> int:
        """A report's prompts are sent once each, so they may fill more of the context than the agent's."""
        context = self.client.context_tokens
        room = min(REPORT_PROMPT_TOKENS, context - self.reply_tokens) if context else REPORT_PROMPT_TOKENS
        if context and context <= _SMALL_CONTEXT:
            room = int(room * _SHARE_IN_A_SMALL_CONTEXT)
        dollars, cost = PROMPT_SHARE_OF_CAP * (cost_cap(self.client.settings) or 0), self._price.of(room, 0)
        return room if cost <= dollars else min(room, max(SMALLEST_CONTEXT, int(room * dollars / cost)))

    def complete(
        self, key: str, request: dict[str, Any], on_text: OnText | None = None, sender: Sender | None = None
    ) -> Completion:
        """`request` has `messages` and `max_tokens` at least. A reply that was mostly thought is asked for again."""
        dialect, paid = self.client.dialect, 0
        while True:
            key = self._free_of_cut_prompts(key, request)
            paid += not self._run.has_finished(key)  # a resumed run gets as many tries again
            completion = self._complete_once(key, request, on_text, sender)
            if not _ran_out_thinking(completion):
                return completion
            if paid >= THINKING_TRIES:
                break
            # A hosted model's thoughts are worth one try with more room. A local one's take minutes.
            limit = max(request["max_tokens"], completion.output_tokens)
            dialect.make_room_to_answer(limit, stop_thinking=self.client.is_local or paid == THINKING_TRIES - 1)
            self._run.watcher.note(tr("The model's thinking left no room for its answer. Asking again."))
            key += "~"
        if _without_thoughts(completion.text):
            return completion
        raise UserError(
            tr("The model used up the reply's limit on thinking {count} times, and gave no answer.", count=paid),
            next_step=tr("Try a lower --effort, a larger --context-tokens, or another --model."),
        )

    def _complete_once(
        self, key: str, request: dict[str, Any], on_text: OnText | None, sender: Sender | None
    ) -> Completion:
        completion = self._run.step(key, "model", request, lambda: self._pay_for(request, on_text, sender), Completion)
        if completion.finish_reason == _PROMPT_CUT:
            self.client.dialect.limit_context(completion.input_tokens)
            raise overflow_error()
        if completion.finish_reason == _CALL_REJECTED:
            raise RejectedCallError(completion.text, next_step=tr("Try another --agent style or --model."))
        if completion.is_refusal:
            raise refusal_error(str(completion.message.get("refusal") or ""), by_filter=completion.is_filtered)
        return completion

    def ask(self, key: str, instructions: str, material: str, max_tokens: int, on_text: OnText | None = None) -> str:
        """A plain reply, without thinking and without a last line that was cut off."""
        text, cut_off = self.ask_whole(key, instructions, material, max_tokens, on_text)
        return text.rpartition("\n")[0].strip() if cut_off else text

    def ask_whole(
        self, key: str, instructions: str, material: str, max_tokens: int, on_text: OnText | None = None
    ) -> tuple[str, bool]:
        """A plain reply without thinking, and whether the token limit cut it off."""
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
        # Thinking counts against the limit, so a hosted model gets room for it.
        limit = min(max_tokens, self.reply_tokens) + (0 if self.client.is_local else THINKING_TOKENS)
        try:
            completion = self.complete(key, {"messages": messages, "max_tokens": limit}, on_text)
        except RejectedCallError:
            return "", False
        text = _without_thoughts(completion.text)
        return text if completion.cut_off else text.rstrip(), completion.cut_off

    def _free_of_cut_prompts(self, key: str, request: dict[str, Any]) -> str:
        """A call whose prompt was cut was paid for and stays in the journal; a shorter prompt is another step."""
        earlier = self._run.journal.step(self._run.id, key)
        was_cut = earlier and earlier.result and earlier.result["finish_reason"] == _PROMPT_CUT
        if earlier and was_cut and len(_prompt_of(request)) < len(_prompt_of(earlier.request)):
            return self._free_of_cut_prompts(f"{key}+", request)
        return key

    def _pay_for(self, request: dict[str, Any], on_text: OnText | None, sender: Sender | None) -> Completion:
        price, budget = self._price, self._run.budget
        prompt = _prompt_of(request)
        most_input = estimate_tokens(prompt, per_ascii=1)
        wanted = request["max_tokens"] + self.client.dialect.thinking_tokens
        least, most = (price.of(most_input, tokens) for tokens in (min(wanted, SHORTEST_USEFUL_REPLY), wanted))
        with budget.reserving(least, most) as granted:
            if granted < most:
                share = (granted - price.of(most_input, 0)) / (most - price.of(most_input, 0))
                wanted = int(wanted * share)
            request = request | {"max_tokens": wanted}
            try:
                completion = self.client.complete(request, budget, self._run.watcher.note, on_text, sender)
            except RejectedCallError as error:
                completion = Completion({"role": "assistant", "content": error.problem}, _CALL_REJECTED, 0, 0)
            # A server that reports no usage is not free.
            read = completion.input_tokens or estimate_tokens(prompt)
            written = completion.output_tokens or estimate_tokens(str(completion.message))
            cost = price.of(read, written, completion.cached_tokens, completion.cache_write_tokens)
            budget.spend(cost)
        # No tokenizer is this thrifty: the server dropped part of the prompt without saying so.
        prompt_cut = SMALLEST_CONTEXT <= read < estimate_tokens(prompt, per_ascii=0.12, per_other=0.4)
        return dataclasses.replace(
            completion,
            finish_reason=_PROMPT_CUT if prompt_cut else completion.finish_reason,
            input_tokens=read,
            output_tokens=written,
            cost_usd=cost if price.is_known else None,
        )


def _without_thoughts(text: str) -> str:
    return _THINKING.sub("", text, count=1).lstrip()


def _ran_out_thinking(completion: Completion) -> bool:
    """Whether the reply's limit was reached with nothing said, or with more thought than said."""
    if not completion.cut_off:
        return False
    said = _without_thoughts(completion.text)
    thoughts = "".join(str(completion.message.get(name) or "") for name in THOUGHT_FIELDS)
    thoughts += completion.text.removesuffix(said).strip()
    said += str(completion.message.get("tool_calls") or "")
    return not said or len(thoughts) > len(said) or 2 * completion.thinking_tokens > completion.output_tokens


def _prompt_of(request: dict[str, Any]) -> str:
    return json.dumps([request["messages"], request.get("tools")], ensure_ascii=False)
