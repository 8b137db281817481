"""Small things that stories about runs share."""

import threading
import time
from pathlib import Path

from loopback import Response, page
from scripted import answer

SALMON = "北海道の鮭は秋になると川を上って産卵する。"


def put(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def saved(name):
    return Path("outputs", name).read_text("utf-8-sig")


def salmon_page(web):
    return web.publish(
        "北海道の鮭", page("北海道の鮭", SALMON, "北海道の鮭の漁は九月から十一月にかけて最も盛んになる。")
    )


def refusal(status, message, headers=None, **details):
    return Response({"error": {"message": message, **details}}, status, headers=headers or {})


def outage():
    return refusal(503, "Down for repairs.", {"Retry-After": "3600"})


def hang(_):
    threading.Event().wait(120)
    return answer()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
