"""The WSGI application. It only checks and stores, since LINE waits two seconds at most."""

import json
from collections.abc import Callable, Collection, Iterable
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIEnvironment

from linebot.v3 import SignatureValidator

from research_agent.errors import UserError
from research_agent.i18n import tr
from research_agent.servers.line.events import Message, messages_in

PATH = "/callback"


class Webhook:
    """`accept` has stored its messages for good when it returns."""

    def __init__(
        self,
        secret: str,
        allowed: Collection[str],
        accept: Callable[[list[Message]], None],
        log: Callable[[str], None],
        *,
        mention_only: bool = False,
    ) -> None:
        self._validator, self._allowed, self._accept, self._log = SignatureValidator(secret), allowed, accept, log
        self._mention_only = mention_only

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        status = self._handle(environ)
        allow = [("Allow", "POST")] if status is HTTPStatus.METHOD_NOT_ALLOWED else []
        start_response(f"{status.value} {status.phrase}", [("Content-Type", "text/plain"), *allow])
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [status.phrase.encode()]

    def _handle(self, environ: WSGIEnvironment) -> HTTPStatus:
        signature = environ.get("HTTP_X_LINE_SIGNATURE", "")
        if environ["PATH_INFO"].rstrip("/") != PATH:
            if signature:
                self._log(
                    tr(
                        "A webhook came to another path. In the LINE console, end the webhook URL with {path}.",
                        path=PATH,
                    )
                )
            return HTTPStatus.NOT_FOUND
        if environ["REQUEST_METHOD"] != "POST":
            return HTTPStatus.METHOD_NOT_ALLOWED
        try:
            # The validator takes text; strict UTF-8 gives it back the very bytes that were signed.
            body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0)).decode()
            if not self._validator.validate(body, signature):
                self._log(tr("Refused a webhook with a wrong signature. If it was LINE's, check LINE_CHANNEL_SECRET."))
                return HTTPStatus.BAD_REQUEST
            events = json.loads(body)["events"]
        except (ValueError, TypeError, KeyError, RecursionError):
            events = None
        if not isinstance(events, list):
            self._log(tr("Refused a body that is not a webhook's JSON."))
            return HTTPStatus.BAD_REQUEST
        try:
            if messages := messages_in(events, self._allowed, self._log, mention_only=self._mention_only):
                self._accept(messages)
        except UserError as error:
            self._log(tr("Could not store a webhook: {error}", error=error))
            return HTTPStatus.SERVICE_UNAVAILABLE
        return HTTPStatus.OK
