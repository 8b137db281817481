"""A loopback HTTP server that stands in for any outside service."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Response:
    """`body` is bytes or text, an iterator of bytes to stream, or any other value to send as JSON."""

    body: object = b""
    status: int = 200
    kind: str = "application/json"
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def page(title, *paragraphs):
    body = "".join(f"<p>{escape(text)}</p>" for text in paragraphs)
    return Response(
        f'<html><head><meta charset="utf-8"><title>{escape(title)}</title></head><body>'
        f'<nav><a href="/menu">サイトメニュー</a></nav><main><h1>{escape(title)}</h1>{body}</main></body></html>',
        kind="text/html",
    )


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, unquote(url.path), dict(parse_qsl(url.query)), self.headers, body)
        self.server.requests.append(request)
        route = self.server.routes.get(request.path, Response("Not found", 404, "text/plain"))
        response = route(request) if callable(route) else route
        with contextlib.suppress(ConnectionError):
            self.respond(response if isinstance(response, Response) else Response(response))

    do_POST = do_GET

    def respond(self, response):
        body, headers = response.body, {"Content-Type": response.kind, **response.headers}
        if not hasattr(body, "__next__"):
            body = body if isinstance(body, bytes | str) else json.dumps(body)
            body = [body.encode() if isinstance(body, str) else body]
            headers.setdefault("Content-Length", len(body[0]))
        self.send_response(response.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in body:
            self.wfile.write(chunk)


class Server(ThreadingHTTPServer):
    """`routes` maps a path to a Response, a JSON value, or a function of the Request that returns either."""

    request_queue_size = 128
    block_on_close = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.requests = {}, []
        self.host = f"127.0.0.1:{self.server_address[1]}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def stop(self):
        self.shutdown()
        self.server_close()
