"""The Messaging API, with every failure as a LineError."""

import contextlib
from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote

import urllib3
from linebot.v3 import messaging

from research_agent.errors import SetupError
from research_agent.i18n import tr
from research_agent.network import certificate_problem, certificate_step, proxy_for, tls_context
from research_agent.servers.line.events import BUTTON_PREFIX, Message
from research_agent.settings import Settings
from research_agent.text.plain import shorten

REQUEST_SECONDS = 10
LOADING_REQUEST_SECONDS = 2
LOADING_SECONDS = 60
MAX_BUTTONS = 13
# LINE's limits are 20 and 300 UTF-16 units, of which a character may take two.
_LABEL_UNITS, _BUTTON_CHARS = 20, 140


class LineError(Exception):
    """`status` is 0 when no answer came. `retry_after` is the wait that LINE asked for, if any."""

    def __init__(self, status: int, detail: str, retry_after: int = 0) -> None:
        super().__init__(f"HTTP {status} {detail}" if status else detail)
        self.status, self.retry_after = status, retry_after
        self.is_quota = status == HTTPStatus.TOO_MANY_REQUESTS and "monthly limit" in detail
        self.is_passing = status >= 500 or (status in (0, 408, 429) and not self.is_quota)


class LineApi:
    def __init__(self, settings: Settings) -> None:
        configuration = messaging.Configuration(host=settings.line_url, access_token=settings.line_channel_access_token)
        client = messaging.ApiClient(configuration)
        client.rest_client.pool_manager = _connections(settings.line_url)
        self._api = messaging.MessagingApi(client)

    def reply(self, chat: str, token: str, texts: Sequence[str], buttons: Sequence[str] = ()) -> None:
        request = messaging.ReplyMessageRequest(reply_token=token, messages=_messages(chat, texts, buttons))
        _call(self._api.reply_message, request)

    def push(self, chat: str, texts: Sequence[str], retry_key: str, buttons: Sequence[str] = ()) -> None:
        request = messaging.PushMessageRequest(to=chat, messages=_messages(chat, texts, buttons))
        try:
            _call(self._api.push_message, request, x_line_retry_key=retry_key)
        except LineError as error:
            if error.status != HTTPStatus.CONFLICT:  # an earlier try with this key was accepted
                raise

    def show_loading(self, chat: str) -> None:
        request = messaging.ShowLoadingAnimationRequest(chat_id=chat, loading_seconds=LOADING_SECONDS)
        with contextlib.suppress(LineError):
            _call(self._api.show_loading_animation, request, LOADING_REQUEST_SECONDS)

    def sender_name(self, message: Message) -> str | None:
        """The display name, if LINE tells it."""
        try:
            if message.one_to_one:
                profile = self._api.get_profile(message.sender, _request_timeout=LOADING_REQUEST_SECONDS)
            else:
                is_room = message.chat.startswith("R")
                get = self._api.get_room_member_profile if is_room else self._api.get_group_member_profile
                profile = get(message.chat, message.sender, _request_timeout=LOADING_REQUEST_SECONDS)
        except (messaging.ApiException, urllib3.exceptions.HTTPError, OSError, ValueError):
            return None
        return getattr(profile, "display_name", None)


def _connections(url: str) -> urllib3.PoolManager:
    """The SDK's own pool knows nothing of the environment's proxies and certificates."""
    # The mailbox retries, across restarts too.
    options: dict[str, Any] = {"ssl_context": tls_context(url), "retries": False, "maxsize": 8}
    if not (proxy := proxy_for(url)):
        return urllib3.PoolManager(**options)
    try:
        login = urllib3.util.parse_url(proxy).auth
        headers = urllib3.make_headers(proxy_basic_auth=login and unquote(login))
        return urllib3.ProxyManager(proxy, proxy_headers=headers, **options)
    except urllib3.exceptions.LocationValueError:
        raise SetupError(
            tr("LINE cannot be reached through this kind of proxy."),
            next_step=tr("Set HTTPS_PROXY to an http:// or https:// address."),
        ) from None


def _messages(chat: str, texts: Sequence[str], buttons: Sequence[str]) -> list[Any]:
    """LINE shows the last message's buttons."""
    fitting = [text for text in dict.fromkeys(buttons) if len(text) <= _BUTTON_CHARS][:MAX_BUTTONS]
    items = [messaging.QuickReplyItem(action=_action(chat, text)) for text in fitting]
    last = messaging.TextMessage(text=texts[-1], quick_reply=messaging.QuickReply(items=items) if items else None)
    return [*(messaging.TextMessage(text=text) for text in texts[:-1]), last]


def _action(chat: str, text: str) -> Any:
    """A button cannot mention the bot, so in a group it is a postback, which is known to be meant for it."""
    label = text.encode("utf-16-le")[: 2 * _LABEL_UNITS].decode("utf-16-le", "ignore")
    if chat.startswith("U"):
        return messaging.MessageAction(label=label, text=text)
    return messaging.PostbackAction(label=label, data=BUTTON_PREFIX + text, display_text=text)


def _unreached(error: Exception, detail: str) -> LineError:
    problem = certificate_problem(error, "LINE")
    return LineError(0, f"{problem} {certificate_step()}" if problem else detail)


def _call(method: Callable[..., object], request: object, seconds: int = REQUEST_SECONDS, **headers: str) -> None:
    try:
        method(request, **headers, _request_timeout=seconds)
    except messaging.ApiException as error:
        body = error.body.decode(errors="replace") if isinstance(error.body, bytes) else error.body
        wait = (error.headers or {}).get("Retry-After", "")
        detail = shorten(" ".join(str(body or error.reason).split()), 300)
        if not error.status:
            raise _unreached(error, detail) from error
        raise LineError(error.status, detail, int(wait[:9]) if wait.isdecimal() else 0) from error
    except (urllib3.exceptions.HTTPError, OSError, UnicodeDecodeError) as error:
        raise _unreached(error, str(error)) from error
    except ValueError:
        pass  # LINE accepted the call, and the SDK could not read the receipt, which we do not need
