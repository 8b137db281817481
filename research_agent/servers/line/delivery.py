"""Getting a chat's answers to it, in order: by reply, which is free, or else by push."""

from collections.abc import Callable
from http import HTTPStatus

from research_agent.i18n import tr
from research_agent.servers.line.api import LineApi, LineError
from research_agent.servers.line.mailbox import Mailbox, Parcel
from research_agent.servers.line.splitting import MAX_MESSAGES_PER_CALL

FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 600


class Courier:
    def __init__(self, mailbox: Mailbox, api: LineApi, log: Callable[[str], None]) -> None:
        self._mailbox, self._api, self._log = mailbox, api, log

    def deliver(self, chat: str) -> None:
        """Send all that waits for `chat`, or keep it for later."""
        while parcels := self._mailbox.parcels(chat):
            first = parcels[0]
            # What could not be pushed rides on the token of a later message.
            token = next(filter(None, (each.reply_token for each in (parcels if first.failures else [first]))), None)
            try:
                if token:
                    self._reply(chat, token, _one_call(parcels, token))
                else:
                    self._push(chat, first)
            except LineError as error:
                wait = _wait_after(error, first.failures)
                self._mailbox.postpone(parcels, wait)
                kept = tr(
                    "An answer to {chat} is kept, and tried again in {wait:g} s: {error}",
                    chat=chat,
                    wait=wait,
                    error=error,
                )
                self._log(f"{kept}\n{_advice(error)}".strip())
                return

    def _reply(self, chat: str, token: str, parcels: list[Parcel]) -> None:
        try:
            self._api.reply(chat, token, [text for parcel in parcels for text in parcel.texts], parcels[-1].buttons)
        except LineError as error:
            if error.is_passing or error.status == HTTPStatus.UNAUTHORIZED:
                raise
            self._log(tr("LINE refused a reply, so it goes by push: {error}", error=error))
            parcels = []
        self._mailbox.settle(parcels, token)

    def _push(self, chat: str, parcel: Parcel) -> None:
        try:
            self._api.push(chat, parcel.texts, parcel.retry_key, parcel.buttons)
        except LineError as error:
            # Kept for ever, a message that LINE finds fault with would hold up every later one.
            if error.status != HTTPStatus.BAD_REQUEST or parcel.failures < 2:
                raise
            self._log(
                tr(
                    "Gave up an answer to {chat}; `research-agent runs list` still has its run: {error}",
                    chat=chat,
                    error=error,
                )
            )
        self._mailbox.settle([parcel])


def _one_call(parcels: list[Parcel], token: str) -> list[Parcel]:
    """As many as fit, from the oldest up to the one that `token` came with."""
    taken, count = [], 0
    for parcel in parcels:
        count += len(parcel.texts)
        if count > MAX_MESSAGES_PER_CALL:
            break
        taken.append(parcel)
        if parcel.reply_token == token:
            break
    return taken


def _wait_after(error: LineError, failures: int) -> float:
    if not error.is_passing and error.status != HTTPStatus.BAD_REQUEST:
        return LONGEST_WAIT_SECONDS
    return min(max(FIRST_WAIT_SECONDS * 2.0 ** min(failures, 20), error.retry_after), LONGEST_WAIT_SECONDS)


def _advice(error: LineError) -> str:
    if error.is_quota:
        return tr("This month's pushes are used up. The answer goes with the reply to the chat's next message.")
    if error.status == HTTPStatus.UNAUTHORIZED:
        return tr("Set a valid LINE_CHANNEL_ACCESS_TOKEN and restart.")
    return ""
