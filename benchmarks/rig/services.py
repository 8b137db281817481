"""A model, a search service and pages on loopback, which take their time and record what they are asked."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from rig.corpus import article

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests" / "support"))
from loopback import Request, Response, Server, page

REPORT_CHARS = 1500
SENTENCES_A_PARAGRAPH = 4
TITLE = "北の産地をめぐる報告"
PLAN = json.dumps(["北海道 海産物", "北海道 農産物", "北海道 土産"], ensure_ascii=False)
OPENING = "記事によれば、"  # of every sentence, so that none is a copy
_CHUNK_CHARS = 4
_QUOTE_CHARS = 20  # the prompt asks for 12, and models give more
_SECTIONS = ["海産物", "農産物", "乳製品", "菓子", "加工品", "催し"]

Reply = str | dict[str, Any]
# What the model replies, given the services and the prompt.
Script = Callable[["Services", str], Reply]


@dataclass(frozen=True)
class Delays:
    first_token: float = 0.0
    token: float = 0.0
    search: float = 0.0
    page: float = 0.0
    robots: float = 0.0


class Services:
    """Every search finds every page, each on a host of its own."""

    def __init__(self, pages: int, script: Script, delays: Delays) -> None:
        self._script, self._delays = script, delays
        self._articles = [article(number) for number in range(pages)]
        self._hub, self._sites = Server(), [Server() for _ in range(pages)]
        self._hub.routes = {"/search": self._search, "/v1/chat/completions": self._complete}
        for site, (title, paragraphs) in zip(self._sites, self._articles, strict=True):
            response = replace(page(title, *paragraphs), kind="text/html; charset=utf-8")
            site.routes["/article"] = partial(_after, delays.page, response)
            site.routes["/robots.txt"] = partial(_after, delays.robots, Response("", 404, "text/plain"))
        self.url, self.urls = self._hub.url, [f"{site.url}/article" for site in self._sites]
        self.prompt_sizes: list[int] = []
        self.reported: list[str] = []
        self.written_at = 0.0  # when the last word of a report was sent, by time.monotonic

    def close(self) -> None:
        for server in (self._hub, *self._sites):
            server.stop()

    @property
    def settings(self) -> dict[str, str]:
        return {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": "loopback",
            "RESEARCH_AGENT_CONSTRAIN": "off",  # as for a hosted model
            "SERPAPI_API_KEY": "loopback",
            "SEARX_URL": self.url,
            "RESEARCH_AGENT_SERPAPI_URL": self.url,
            "RESEARCH_AGENT_ALLOW_HOSTS": ",".join(site.host for site in self._sites),
        }

    @property
    def pages_read(self) -> int:
        return sum("/article" in site.paths for site in self._sites)

    def report(self, prompt: str, chars: int = REPORT_CHARS, heading: str = f"# {TITLE}", turn: int = 0) -> str:
        """Cited paragraphs, none of whose sentences is a copy. They hold only what really reached the model."""
        texts = (text for _, paragraphs in self._articles for text in paragraphs)
        shown = [each for text in texts for each in re.findall("[^。]+。", text) if each in prompt]
        chosen: list[str] = []
        for sentence in (
            each for each in dict.fromkeys(shown[turn::6] + shown) if turn < 0 or each not in self.reported
        ):
            if sum(len(OPENING + each) for each in chosen) < chars:
                chosen.append(sentence)
        self.reported += chosen
        cited = [f"{OPENING}{each}[{_number_of(each, prompt)}]" for each in chosen]
        step = SENTENCES_A_PARAGRAPH
        paragraphs = ["".join(cited[n : n + step]) for n in range(0, len(cited), step)]
        return "\n\n".join(filter(None, [heading, *paragraphs]))

    def _search(self, _: Request) -> dict[str, Any]:
        """One reply in the shapes of SerpAPI, SearXNG and Brave."""
        time.sleep(self._delays.search)
        hits = [
            {"title": title, "link": url, "url": url} | dict.fromkeys(("snippet", "content", "description"), title)
            for url, (title, _) in zip(self.urls, self._articles, strict=True)
        ]
        return {"organic_results": hits, "results": hits, "web": {"results": hits}}

    def _complete(self, request: Request) -> Response:
        began, body = time.monotonic(), request.json
        prompt = "\n".join(_text(message.get("content")) for message in body["messages"])
        schemas = [json.dumps(body[key], ensure_ascii=False) for key in ("tools", "response_format") if body.get(key)]
        self.prompt_sizes.append(len(prompt) + sum(map(len, schemas)))
        reply = self._script(self, prompt)
        message = {"role": "assistant", **({"content": reply} if isinstance(reply, str) else reply)}
        usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
        head = {"id": "loopback", "model": body["model"]}
        text = (
            reply if isinstance(reply, str) else "".join(each["function"]["arguments"] for each in reply["tool_calls"])
        )

        def wait_for(written: str) -> None:
            due = began + self._delays.first_token + self._delays.token * _tokens(written)
            time.sleep(max(0, due - time.monotonic()))
            if OPENING in text and "CLAIM" not in prompt:
                self.written_at = time.monotonic()

        def events() -> Iterator[bytes]:
            for start in range(0, len(text), _CHUNK_CHARS):
                wait_for(text[: start + _CHUNK_CHARS])
                yield _event(
                    head | {"choices": [{"index": 0, "delta": {"content": text[start : start + _CHUNK_CHARS]}}]}
                )
            yield _event(head | {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "usage": usage})
            yield b"data: [DONE]\n\n"

        if body.get("stream"):
            return Response(events(), kind="text/event-stream")
        wait_for(text)
        return Response(head | {"choices": [{"index": 0, "finish_reason": "stop", "message": message}], "usage": usage})


def our_model(services: Services, prompt: str) -> Reply:
    """The planner, outliner, writers and judge of our `research` command."""
    if claims := re.findall(r"^CLAIM (\d+): (.*)", prompt, re.MULTILINE):
        return "[" + ",\n".join(_ruling(int(n), text) for n, text in claims) + "]"
    if "design its outline" in prompt:
        parts = [f"## {part}\nこの節では、{part}の産地と特色を扱う。\nSearch: 北海道 {part}" for part in _SECTIONS]
        return "\n".join([f"# {TITLE}", *parts])
    if section := re.search("Write only the section: (.*)", prompt):
        return services.report(prompt, REPORT_CHARS * 3 // 4, "", _SECTIONS.index(section[1]))
    if "</sections>" in prompt:
        return services.report(prompt, REPORT_CHARS // 2, "", turn=-1)
    return services.report(prompt) if "</sources>" in prompt else PLAN


def _ruling(n: int, claim: str) -> str:
    """In the form that the judge's prompt asks for. Claim 0 is its false control."""
    refused = {"supported": False, "why": "contradicted", "reason": "The source says 1894."}
    upheld = {"supported": True, "quote": [claim.removeprefix(OPENING)[:_QUOTE_CHARS]]}
    return json.dumps({"id": n, **(upheld if n else refused)}, ensure_ascii=False, separators=(",", ":"))


def _number_of(sentence: str, prompt: str) -> str:
    at = prompt.index(sentence)
    own = re.match(r"\[(\d+)\]", prompt[at + len(sentence) :])
    return own[1] if own else ["1", *re.findall(r"^\[(\d+)\] ", prompt[:at], re.MULTILINE)][-1]


def _tokens(text: str) -> float:
    """One for a Japanese character, and one for four in ASCII."""
    plain = len(text.encode("ascii", "ignore"))
    return len(text) - plain + plain / 4


def _event(chunk: dict[str, Any]) -> bytes:
    return f"data: {json.dumps(chunk)}\n\n".encode()


def _after(seconds: float, response: Response, _: Request) -> Response:
    time.sleep(seconds)
    return response


def _text(content: str | list[dict[str, str]] | None) -> str:
    return "".join(part["text"] for part in content) if isinstance(content, list) else content or ""
