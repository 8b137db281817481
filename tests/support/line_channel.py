"""LINE's side of a channel: the Messaging API, and the webhooks that it sends."""

import base64
import hmac
import json
import time

import requests
from loopback import Response

SECRET, ACCESS_TOKEN = "secret-0123456789", "access-0123456789"
OWNER, PARTNER, STRANGER, FAMILY = "U" + "a" * 32, "U" + "b" * 32, "U" + "c" * 32, "C" + "d" * 32
EXPIRED = Response({"message": "Invalid reply token"}, 400)
OVER_QUOTA = Response({"message": "You have reached your monthly limit."}, 429)


def text_event(text, id, user=OWNER, group=None, **fields):
    return {
        "type": "message",
        "mode": "active",
        "timestamp": 1_700_000_000_000,
        "webhookEventId": id,
        "deliveryContext": {"isRedelivery": False},
        "replyToken": f"token-{id}",
        "source": {"type": "group", "groupId": group, "userId": user} if group else {"type": "user", "userId": user},
        "message": {"id": "7", "type": "text", "quoteToken": "quote", "text": text},
    } | fields


def post(url, *events, body=None, secret=SECRET):
    body = json.dumps({"destination": "U0", "events": events}).encode() if body is None else body
    signature = base64.b64encode(hmac.digest(secret.encode(), body, "sha256"))
    return requests.post(url, body, headers={"X-Line-Signature": signature}, timeout=30).status_code


def eventually(condition):
    for _ in range(6000):
        if found := condition():
            return found
        time.sleep(0.01)
    raise AssertionError("it never happened")


class Channel:
    """Accepts every call, once the `trouble` that is lined up for its kind has been used."""

    def __init__(self, server, monkeypatch):
        self.server, self.trouble, self.delivered = server, {"reply": [], "push": []}, []
        server.routes |= {f"/v2/bot/message/{kind}": self.send for kind in self.trouble}
        server.routes["/v2/bot/chat/loading/start"] = Response({}, 202)
        server.routes[f"/v2/bot/profile/{OWNER}"] = {"displayName": "おかあさん", "userId": OWNER}
        monkeypatch.setenv("RESEARCH_AGENT_LINE_URL", server.url)
        monkeypatch.setenv("LINE_CHANNEL_SECRET", SECRET)
        monkeypatch.setenv("LINE_CHANNEL_ACCESS_TOKEN", ACCESS_TOKEN)
        monkeypatch.setenv("RESEARCH_AGENT_LINE_USERS", f"{OWNER}, {PARTNER}、{FAMILY}")

    def send(self, request):
        if trouble := self.trouble[request.path.rpartition("/")[2]]:
            return trouble.pop(0)
        body = request.json
        self.delivered.append((body.get("replyToken") or body["to"], [each["text"] for each in body["messages"]]))
        return {"sentMessages": [{"id": "1"}]}

    def calls(self, ending):
        return [request for request in self.server.requests if request.path.endswith(ending)]

    def buttons(self):
        """The actions under the last reply."""
        return [item["action"] for item in self.calls("reply")[-1].json["messages"][-1]["quickReply"]["items"]]

    def wait_for(self, count):
        """The accepted calls, each as its reply token or addressee, and its texts."""
        eventually(lambda: len(self.delivered) >= count)
        return self.delivered
