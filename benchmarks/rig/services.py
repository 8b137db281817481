"""A model, a search service and pages on loopback, which take their time and record what they are asked."""

import json
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from rig.corpus import article

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests" / "support"))
from loopback import Request, Response, Server, page

REPORT_SENTENCES = 8
PLAN = json.dumps(["北海道 海産物", "北海道 農産物", "北海道 土産"], ensure_ascii=False)

Reply = str | dict[str, Any]
# What the model replies, given the services and the prompt.
Script = Callable[["Services", str], Reply]


@dataclass(frozen=True)
class Delays:
    model: float = 0.0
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

    def close(self) -> None:
        for server in (self._hub, *self._sites):
            server.stop()

    @property
    def settings(self) -> dict[str, str]:
        return {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": "loopback",
            "SERPAPI_API_KEY": "loopback",
            "SEARX_URL": self.url,
            "RESEARCH_AGENT_SERPAPI_URL": self.url,
            "RESEARCH_AGENT_ALLOW_HOSTS": ",".join(site.host for site in self._sites),
        }

    @property
    def pages_read(self) -> int:
        return sum("/article" in site.paths for site in self._sites)

    def report(self, prompt: str) -> str:
        """Cited sentences of the pages. It holds only text that really reached the model."""
        openings = [text[: text.index("。") + 1] for _, paragraphs in self._articles for text in paragraphs]
        self.reported = [sentence for sentence in openings if sentence in prompt][:REPORT_SENTENCES]
        lines = []
        for sentence in self.reported:
            numbers = re.findall(r"^\[(\d+)\] ", prompt[: prompt.index(sentence)], re.MULTILINE) or ["1"]
            lines.append(f"{sentence}[{numbers[-1]}]")
        return "\n".join(lines)

    def _search(self, _: Request) -> dict[str, Any]:
        """One reply in the shapes of SerpAPI, SearXNG and Brave."""
        time.sleep(self._delays.search)
        hits = [
            {"title": title, "link": url, "url": url} | dict.fromkeys(("snippet", "content", "description"), title)
            for url, (title, _) in zip(self.urls, self._articles, strict=True)
        ]
        return {"organic_results": hits, "results": hits, "web": {"results": hits}}

    def _complete(self, request: Request) -> Response:
        due, body = time.monotonic() + self._delays.model, request.json
        prompt = "\n".join(_text(message.get("content")) for message in body["messages"])
        schemas = [json.dumps(body[key], ensure_ascii=False) for key in ("tools", "response_format") if body.get(key)]
        self.prompt_sizes.append(len(prompt) + sum(map(len, schemas)))
        reply = self._script(self, prompt)
        message = {"role": "assistant", **({"content": reply} if isinstance(reply, str) else reply)}
        choice = {"index": 0, "finish_reason": "stop", "delta" if body.get("stream") else "message": message}
        usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
        completion = {"id": "loopback", "model": body["model"], "choices": [choice], "usage": usage}
        time.sleep(max(0, due - time.monotonic()))
        if body.get("stream"):
            return Response(f"data: {json.dumps(completion)}\n\ndata: [DONE]\n\n", kind="text/event-stream")
        return Response(completion)


def plan_then_report(services: Services, prompt: str) -> Reply:
    """The model for our `research` command."""
    return services.report(prompt) if "</sources>" in prompt else PLAN


def _after(seconds: float, response: Response, _: Request) -> Response:
    time.sleep(seconds)
    return response


def _text(content: str | list[dict[str, str]] | None) -> str:
    return "".join(part["text"] for part in content) if isinstance(content, list) else content or ""
