"""Setting the bot up behind a production server."""

import contextlib
import logging
import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import time
from typing import Any

from filelock import Timeout
from waitress.server import create_server

from research_agent.app.runner import Runner
from research_agent.app.services import Services
from research_agent.errors import SetupError, reason_of
from research_agent.i18n import tr
from research_agent.servers.line.bot import Bot
from research_agent.servers.line.events import allowed_ids
from research_agent.servers.line.mailbox import Mailbox
from research_agent.servers.line.webhook import PATH, Webhook
from research_agent.settings import VARIABLES, Settings, load_settings

BUNDLES = ("pantry", "weather")
MAX_BODY_BYTES = 2 * 2**20
_HANDOVER_SECONDS = 2
# These styles bring search tools of their own, whatever the bundles are.
_SEARCHING_STYLES = ("self-ask", "docstore")


def bot_settings(flags: Mapping[str, Any]) -> Settings:
    """What the owner set up for the terminal does not reach a chat: only flags widen what the bot can do."""
    settings = load_settings(**flags)
    keys = ("line_channel_secret", "line_channel_access_token")
    if missing := [VARIABLES[key] for key in keys if not getattr(settings, key)]:
        raise SetupError(
            tr("The LINE channel is not set up: {names} must be set.", names=", ".join(missing)),
            next_step=tr(
                "Copy the channel secret (Basic settings) and the channel access token (Messaging API) "
                "from https://developers.line.biz/console/ into the environment or .env."
            ),
        )
    narrow: dict[str, Any] = {"tools": BUNDLES, "tools_dir": (), "mcp": (), "docs": (), "web": False}
    if settings.agent in _SEARCHING_STYLES:
        narrow["agent"] = Settings.agent
    narrow = {name: value for name, value in narrow.items() if flags.get(name) in (None, ())}
    return replace(settings, **narrow, yes=False, line_users=allowed_ids(settings))


def serve(
    host: str, port: int, flags: Mapping[str, Any], note: Callable[[str], None], remind_at: time | None = None
) -> None:
    """Serve until Ctrl-C or SIGTERM."""
    settings = bot_settings(flags)

    def log(text: str) -> None:
        with contextlib.suppress(OSError):  # a closed terminal must not cost an answer
            note(settings.redact(text))

    with contextlib.closing(Services(settings)) as services, _only_bot(services):
        runner = Runner(services)
        runner.prepare()
        bot = Bot(runner, Mailbox(settings.home), log)
        secret, mention_only = settings.line_channel_secret or "", settings.line_mention_only
        server = _listen(Webhook(secret, settings.line_users, bot.accept, log, mention_only=mention_only), host, port)
        if not settings.line_users:
            log(tr("RESEARCH_AGENT_LINE_USERS is empty, so nobody is answered. Message the bot to see your id here."))
        if not settings.has_model:
            log(tr("No model is set up, so the bot understands only plain sentences about the pantry and the weather."))
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        bot.start()
        try:
            if remind_at is not None and settings.line_users:
                bot.remind_daily(remind_at)
            address = f"{f'[{host}]' if ':' in host else host}:{getattr(server, 'effective_port', port)}"
            url, bundles = f"http://{address}{PATH}", ", ".join(settings.tools or ())
            log(tr("Listening on {url} with {bundles}. Ctrl-C stops it.", url=url, bundles=bundles))
            server.run()
        finally:
            bot.stop()


@contextlib.contextmanager
def _only_bot(services: Services) -> Iterator[None]:
    """Two bots on one mailbox would answer twice."""
    try:
        held = services.journal().lock("line").acquire(timeout=_HANDOVER_SECONDS)
    except Timeout:
        raise SetupError(
            tr("Another `serve line` is using {home}.", home=services.settings.home),
            next_step=tr("Stop it, or give this one its own RESEARCH_AGENT_HOME."),
        ) from None
    except OSError as error:
        raise SetupError(
            tr("Cannot use {path}: {reason}.", path=error.filename, reason=reason_of(error)),
            next_step=tr("Make it writable."),
        ) from error
    with held:
        yield


def _listen(webhook: Webhook, host: str, port: int) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every short queue
    try:
        return create_server(webhook, host=host, port=port, max_request_body_size=MAX_BODY_BYTES)
    except (OSError, ValueError) as error:
        raise SetupError(
            tr(
                "Cannot listen on {host}:{port}: {reason}",
                host=host,
                port=port,
                reason=reason_of(error),
            ),
            next_step=tr("Choose another --port or --host."),
        ) from error
