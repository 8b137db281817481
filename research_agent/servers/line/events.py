"""Picking the text messages of allowed people out of a webhook's events."""

import hashlib
import json
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from linebot.v3.webhooks import MessageEvent

from research_agent.text.plain import printable

# The SDK insists on these, and we have no use for them.
_UNUSED = {"mode": "active", "deliveryContext": {"isRedelivery": False}}
_UNUSED_IN_MESSAGE = {"id": "", "type": "text", "quoteToken": ""}


@dataclass(frozen=True)
class Message:
    """`chat` is the user, group or room that the answer goes to. `sent_at` is LINE's time, in milliseconds."""

    id: str
    chat: str
    one_to_one: bool
    text: str
    reply_token: str | None
    sent_at: int


def messages_in(events: list[Any], allowed: Collection[str], log: Callable[[str], None]) -> list[Message]:
    """Each event is read alone, because the SDK's parser gives up on a whole body for one odd event."""
    messages = []
    for event in events:
        try:
            if _is_allowed(event, allowed, log) and _is_text(event) and (message := _read(event)).text:
                messages.append(message)
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            log(f"Ignored an event that could not be read ({type(error).__name__}).")
    return messages


def _is_allowed(event: dict[str, Any], allowed: Collection[str], log: Callable[[str], None]) -> bool:
    source = event.get("source") or {}
    ids = {kind: source[f"{kind}Id"] for kind in ("user", "group", "room") if source.get(f"{kind}Id")}
    if any(each in allowed for each in ids.values()):
        return True
    if ids and event["type"] in ("message", "follow", "join"):
        who = " in ".join(f"{kind} {each}" for kind, each in ids.items())
        log(f"Not answering {who}. To allow it, add the id to RESEARCH_AGENT_LINE_USERS and restart.")
    return False


def _is_text(event: dict[str, Any]) -> bool:
    """In standby, another module of the channel has the chat."""
    return bool(event["type"] == "message" and event["message"]["type"] == "text" and event.get("mode") != "standby")


def _read(raw: dict[str, Any]) -> Message:
    mentioned = (raw["message"].get("mention") or {}).get("mentionees") or []
    content = {"text": raw["message"]["text"], "mention": {"mentionees": [m for m in mentioned if m.get("isSelf")]}}
    event_id = raw.get("webhookEventId") or _fingerprint(raw)
    event = MessageEvent.from_dict(
        {"timestamp": 0} | raw | _UNUSED | {"webhookEventId": event_id, "message": _UNUSED_IN_MESSAGE | content}
    )
    kind = event.source.type
    return Message(
        id=printable(event.webhook_event_id),
        chat=printable(getattr(event.source, f"{kind}_id")),
        one_to_one=kind == "user",
        text=printable(_without_our_name(event.message)).strip(),
        reply_token=printable(event.reply_token or "") or None,
        sent_at=min(max(event.timestamp, 0), 2**62),
    )


def _fingerprint(raw: dict[str, Any]) -> str:
    """A name for an event that lacks one, which a redelivery shares."""
    lasting = [raw.get("timestamp"), raw["source"], raw["message"]]
    return hashlib.sha256(json.dumps(lasting, sort_keys=True).encode()).hexdigest()


def _without_our_name(content: Any) -> str:
    """LINE counts a mention's place in UTF-16 units."""
    units = bytearray(content.text.encode("utf-16-le", "surrogatepass"))
    for mention in sorted(content.mention.mentionees or [], key=lambda mention: -mention.index):
        del units[2 * mention.index : 2 * (mention.index + mention.length)]
    return units.decode("utf-16-le", "ignore")
