"""The background work: answering and delivering, each in order within a chat, and chats side by side."""

import concurrent.futures
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import time

from research_agent.app.remind import digest_of
from research_agent.app.runner import Runner
from research_agent.errors import UserError
from research_agent.i18n import tr
from research_agent.servers.line.answers import Answerer
from research_agent.servers.line.api import LineApi
from research_agent.servers.line.delivery import Courier
from research_agent.servers.line.events import Message
from research_agent.servers.line.mailbox import KEEP_DAYS, Mailbox
from research_agent.servers.line.reminding import Reminder
from research_agent.servers.line.splitting import split_into_calls
from research_agent.threads import background

MAX_CHATS_AT_ONCE = 16
_POLL_SECONDS = 0.5
_REST_AFTER_ERROR_SECONDS = 10
_PRUNE_EVERY_SECONDS = 3600
_CLOCK_SECONDS = 20
_REMIND_AGAIN_SECONDS = 600


@dataclass
class _Lane:
    """One kind of work, which a chat has at most one thread doing."""

    waiting: Callable[[], list[str]]
    work: Callable[[str], None]
    busy: set[str] = field(default_factory=set)


class Bot:
    def __init__(self, runner: Runner, mailbox: Mailbox, log: Callable[[str], None]) -> None:
        self._services, self._mailbox, self._log = runner.services, mailbox, log
        self._api, self._answerer = LineApi(runner.settings), Answerer(runner, log)
        self._lanes = (
            _Lane(mailbox.chats_to_answer, self._answer_next),
            _Lane(mailbox.chats_to_deliver_to, Courier(mailbox, self._api, log).deliver),
        )
        self._changed, self._stopped = threading.Event(), threading.Event()

    def start(self) -> None:
        """Also takes up whatever an earlier process left."""
        self._mailbox.make_all_due()
        self._warming = background(self._answerer.warm_up)
        background(self._dispatch)
        background(self._prune)

    def remind_daily(self, at: time) -> None:
        """A bot that starts later in the day makes up for it."""
        reminder, services = Reminder(self._services.settings), self._services

        def watch_the_clock() -> None:
            concurrent.futures.wait([self._warming])
            while not self._stopped.is_set():
                self._surviving(push_if_due, rest=_REMIND_AGAIN_SECONDS)
                self._stopped.wait(_CLOCK_SECONDS)

        def push_if_due() -> None:
            if services.settings.now().time() >= at and reminder.waiting():
                digest = digest_of(services)
                for problem in digest.problems:
                    self._log(problem)
                reminder.push(digest)

        background(watch_the_clock)

    def stop(self) -> None:
        """Work under way is not waited for: the next start goes on with it."""
        self._stopped.set()

    def accept(self, messages: list[Message]) -> None:
        self._mailbox.accept(messages)
        self._changed.set()

    def _dispatch(self) -> None:
        while not self._stopped.is_set():
            self._changed.clear()
            self._surviving(self._start_turns)
            self._changed.wait(_POLL_SECONDS)

    def _start_turns(self) -> None:
        for lane in self._lanes:
            # Copied first, so that a turn that ends meanwhile is not repeated on stale news.
            busy = lane.busy.copy()
            for chat in [chat for chat in lane.waiting() if chat not in busy][: MAX_CHATS_AT_ONCE - len(busy)]:
                lane.busy.add(chat)
                background(self._take_turn, lane, chat)

    def _take_turn(self, lane: _Lane, chat: str) -> None:
        self._surviving(lambda: lane.work(chat))
        lane.busy.discard(chat)
        self._changed.set()

    def _answer_next(self, chat: str) -> None:
        if not (started := self._mailbox.start_next(chat)):
            return
        message, starts = started
        loading = [background(self._api.show_loading, chat)] if message.one_to_one else []
        # Two threads that import the same packages at once can see them half made.
        concurrent.futures.wait([self._warming])
        answer = self._answerer.answer(message, starts)
        # An animation that began after the answer would go on for a minute.
        concurrent.futures.wait(loading)
        if not self._stopped.is_set():  # else the shutdown itself may be what the answer reports
            self._mailbox.answer(message, split_into_calls(answer.text), answer.buttons)
            self._changed.set()
        if answer.changed_the_pantry and message.sender and (name := self._api.sender_name(message)):
            self._services.pantry().introduce(message.sender, name)

    def _prune(self) -> None:
        def prune() -> None:
            if lost := self._mailbox.prune():
                self._log(
                    tr(
                        "Gave up {count} answer(s) that could not be delivered in {days} days.",
                        count=lost,
                        days=KEEP_DAYS,
                    )
                )

        while not self._stopped.is_set():
            self._surviving(prune)
            self._stopped.wait(_PRUNE_EVERY_SECONDS)

    def _surviving(self, work: Callable[[], None], rest: float = _REST_AFTER_ERROR_SECONDS) -> None:
        """A full disk, say, must not end the bot. The work stays in the mailbox, and is tried again."""
        try:
            work()
        except Exception as error:
            self._log(tr("Error: {problem}", problem=error if isinstance(error, UserError) else traceback.format_exc()))
            self._stopped.wait(rest)
