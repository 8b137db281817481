"""Pushing the day's digest, once a day to each chat."""

import uuid

from filelock import FileLock

from research_agent.app.remind import Digest
from research_agent.errors import SetupError, UserError
from research_agent.i18n import tr
from research_agent.servers.line.answers import MENU
from research_agent.servers.line.api import LineApi, LineError
from research_agent.servers.line.events import allowed_ids
from research_agent.servers.line.mailbox import Mailbox
from research_agent.servers.line.splitting import split_into_calls
from research_agent.settings import Settings


class Reminder:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._chats = settings, allowed_ids(settings)
        if not (settings.line_channel_access_token and self._chats):
            raise SetupError(
                tr("The digest cannot be pushed: LINE_CHANNEL_ACCESS_TOKEN and RESEARCH_AGENT_LINE_USERS must be set."),
                next_step=tr("Set up the LINE bot first, as docs/line.md describes."),
            )
        self._mailbox, self._api = Mailbox(settings.home), LineApi(settings)

    def waiting(self) -> list[str]:
        """The chats that have not had today's."""
        reminded = self._mailbox.reminded_on(self._settings.now().date())
        return [chat for chat in self._chats if chat not in reminded]

    def push(self, digest: Digest) -> list[str]:
        """Returns the chats that got it now. One that LINE refuses does not keep it from the others."""
        home, pushed, refusals = self._settings.home, [], []
        texts = split_into_calls(self._settings.redact(digest.text))[0]
        with FileLock(home / "remind.lock"):
            for chat in self.waiting():
                # With the same key, LINE drops a repeat of a push whose confirmation was lost.
                key = uuid.uuid5(uuid.NAMESPACE_URL, f"{home.resolve().as_uri()}/{chat}/{digest.date}")
                try:
                    self._api.push(chat, texts, str(key), MENU)
                except LineError as error:
                    refusals.append(f"{chat}: {error}")
                else:
                    self._mailbox.mark_reminded(chat, digest.date)
                    pushed.append(chat)
        if refusals:
            raise UserError(
                tr("LINE did not take the digest. {reasons}", reasons="; ".join(refusals)),
                next_step=tr("Check the access token, the ids and the month's quota. The next try sends what is left."),
            )
        return pushed
