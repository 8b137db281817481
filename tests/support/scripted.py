"""A chat completions server and a search service that say what a test tells them to."""

import json
import threading

from loopback import Response

MODEL_KEY, SEARCH_KEY = "sk-test-0a1b2c3d4e", "serp-test-5f6a7b8c"


def action(tool, **args):
    return f"```json\n{json.dumps({'action': tool, 'action_input': args}, ensure_ascii=False)}\n```"


def answer(text="おわり", **declared):
    return json.dumps({"action": "Final Answer", "action_input": text, **declared}, ensure_ascii=False)


def completion(message, finish_reason="stop"):
    message = {"role": "assistant", **({"content": message} if isinstance(message, str) else message)}
    usage = {"prompt_tokens": 1000, "completion_tokens": 100}
    return Response({"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}], "usage": usage})


def prompt_of(body):
    return "\n".join(message.get("content") or "" for message in body["messages"])


class ScriptedModel:
    """Gives its replies in order, then repeats the last.

    A reply is text, a message, a Response, or a function of the prompt that returns one of those.
    """

    def __init__(self, server):
        self.server, self.replies, self.requests, self.lock = server, [answer()], [], threading.Lock()
        server.routes["/v1/chat/completions"] = self.reply
        server.routes["/v1/models"] = {"data": [{"id": "gpt-6-luna"}]}

    def will_reply(self, *replies):
        self.replies = list(replies)

    @property
    def prompts(self):
        return [prompt_of(body) for body in self.requests]

    def reply(self, request):
        with self.lock:
            self.requests.append(request.json)
            reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        reply = reply(prompt_of(request.json)) if callable(reply) else reply
        return reply if isinstance(reply, Response) else completion(reply)


class ScriptedWeb:
    """SerpAPI, whose every search finds every published page."""

    def __init__(self, server, new_server):
        self.server, self.new_server, self.hits, self.queries = server, new_server, [], []
        server.routes["/search"] = self.search

    def publish(self, title, response):
        """Serve `response` on a host of its own, and return its URL."""
        site = self.new_server()
        site.routes["/article"] = response
        self.hits.append({"title": title, "link": f"{site.url}/article", "snippet": title})
        return self.hits[-1]["link"]

    def search(self, request):
        self.queries.append(request.query["q"])
        return {"search_metadata": {"status": "Success"}, "organic_results": self.hits}
