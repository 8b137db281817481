"""The Messaging API, with every failure as a LineError."""

import contextlib
from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import Any

import urllib3
from linebot.v3 import messaging

from research_agent.settings import Settings
from research_agent.text.plain import shorten

REQUEST_SECONDS = 10
LOADING_REQUEST_SECONDS = 2
LOADING_SECONDS = 60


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
        configuration.retries = False  # the mailbox retries, across restarts too
        self._api = messaging.MessagingApi(messaging.ApiClient(configuration))

    def reply(self, token: str, texts: Sequence[str]) -> None:
        _call(self._api.reply_message, messaging.ReplyMessageRequest(reply_token=token, messages=_messages(texts)))

    def push(self, chat: str, texts: Sequence[str], retry_key: str) -> None:
        request = messaging.PushMessageRequest(to=chat, messages=_messages(texts))
        try:
            _call(self._api.push_message, request, x_line_retry_key=retry_key)
        except LineError as error:
            if error.status != HTTPStatus.CONFLICT:  # an earlier try with this key was accepted
                raise

    def show_loading(self, chat: str) -> None:
        request = messaging.ShowLoadingAnimationRequest(chat_id=chat, loading_seconds=LOADING_SECONDS)
        with contextlib.suppress(LineError):
            _call(self._api.show_loading_animation, request, LOADING_REQUEST_SECONDS)


def _messages(texts: Sequence[str]) -> list[Any]:
    return [messaging.TextMessage(text=text) for text in texts]


def _call(method: Callable[..., object], request: object, seconds: int = REQUEST_SECONDS, **headers: str) -> None:
    try:
        method(request, **headers, _request_timeout=seconds)
    except messaging.ApiException as error:
        body = error.body.decode(errors="replace") if isinstance(error.body, bytes) else error.body
        wait = (error.headers or {}).get("Retry-After", "")
        detail = shorten(" ".join(str(body or error.reason).split()), 300)
        raise LineError(error.status or 0, detail, int(wait[:9]) if wait.isdecimal() else 0) from error
    except (urllib3.exceptions.HTTPError, OSError, UnicodeDecodeError) as error:
        raise LineError(0, str(error)) from error
    except ValueError:
        pass  # LINE accepted the call, and the SDK could not read the receipt, which we do not need
