"""The model as one run sees it: each call is a step, paid for once and within the cost cap."""

import dataclasses
import json
import re
from typing import Any

from research_agent.models.client import ChatClient, Sender
from research_agent.models.completion import Completion, OnText
from research_agent.models.failures import RejectedCallError, overflow_error
from research_agent.models.pricing import Price, estimate_tokens
from research_agent.runs.run import Run

SHORTEST_USEFUL_REPLY = 100
SMALLEST_CONTEXT = 2000
# Even where the context is far larger: each step resends the prompt, and pays for it.
PROMPT_TOKENS = 20_000
REPORT_PROMPT_TOKENS = 80_000
REPLY_TOKENS = 8_000
THINKING_TOKENS = 2_000
# Paid calls that came to nothing are journalled as replies, so that a resumed run takes the same turn after them.
_PROMPT_CUT, _CALL_REJECTED = "prompt_cut", "call_rejected"
_THINKING = re.compile(r"\A.*</think(?:ing)?>|\A\s*<think(?:ing)?>.*", re.DOTALL)


class Model:
    def __init__(self, client: ChatClient, price: Price | None, run: Run) -> None:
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
        return min(REPORT_PROMPT_TOKENS, context - self.reply_tokens) if context else REPORT_PROMPT_TOKENS

    def complete(
        self, key: str, request: dict[str, Any], on_text: OnText | None = None, sender: Sender | None = None
    ) -> Completion:
        """`request` has `messages` and `max_tokens` at least."""
        while self._was_cut_when_longer(key, request):
            key += "+"  # that call was paid for and stays in the journal; the shorter prompt is another step
        completion = self._run.step(key, "model", request, lambda: self._pay_for(request, on_text, sender), Completion)
        if completion.finish_reason == _PROMPT_CUT:
            self.client.context_tokens = completion.input_tokens
            raise overflow_error()
        if completion.finish_reason == _CALL_REJECTED:
            raise RejectedCallError(completion.text, next_step="Try another --agent style or --model.")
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
        text = _THINKING.sub("", completion.text, count=1).lstrip()
        return text if completion.cut_off else text.rstrip(), completion.cut_off

    def _was_cut_when_longer(self, key: str, request: dict[str, Any]) -> bool:
        earlier = self._run.journal.step(self._run.id, key)
        if not (earlier and earlier.result and earlier.result["finish_reason"] == _PROMPT_CUT):
            return False
        return len(_prompt_of(request)) < len(_prompt_of(earlier.request))

    def _pay_for(self, request: dict[str, Any], on_text: OnText | None, sender: Sender | None) -> Completion:
        price, budget = self._price or Price(0, 0, 0), self._run.budget
        prompt = _prompt_of(request)
        most_input, wanted = estimate_tokens(prompt, per_ascii=1), request["max_tokens"]
        least, most = (price.of(most_input, tokens) for tokens in (min(wanted, SHORTEST_USEFUL_REPLY), wanted))
        with budget.reserving(least, most) as granted:
            if granted < most:
                share = (granted - price.of(most_input, 0)) / (most - price.of(most_input, 0))
                request = request | {"max_tokens": int(wanted * share)}
            try:
                completion = self.client.complete(request, budget, self._run.watcher.note, on_text, sender)
            except RejectedCallError as error:
                reason = str(error).splitlines()[0]
                completion = Completion({"role": "assistant", "content": reason}, _CALL_REJECTED, 0, 0)
            # A server that reports no usage is not free.
            read = completion.input_tokens or estimate_tokens(prompt)
            written = completion.output_tokens or estimate_tokens(str(completion.message))
            cost = price.of(read, written, completion.cached_tokens)
            budget.spend(cost)
        # No tokenizer is this thrifty: the server dropped part of the prompt without saying so.
        prompt_cut = SMALLEST_CONTEXT <= read < estimate_tokens(prompt, per_ascii=0.12, per_other=0.4)
        return dataclasses.replace(
            completion,
            finish_reason=_PROMPT_CUT if prompt_cut else completion.finish_reason,
            input_tokens=read,
            output_tokens=written,
            cost_usd=cost if self._price else None,
        )


def _prompt_of(request: dict[str, Any]) -> str:
    return json.dumps([request["messages"], request.get("tools")], ensure_ascii=False)
