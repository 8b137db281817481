"""Picking what allowed people said to the bot out of a webhook's events."""

import hashlib
import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from linebot.v3.webhooks import MessageEvent

from research_agent.i18n import tr
from research_agent.settings import Settings
from research_agent.text.plain import printable

# A postback's data that begins so is one of our buttons, and the rest is its text.
BUTTON_PREFIX = "say="

# The SDK insists on these, and we have no use for them.
_UNUSED = {"type": "message", "mode": "active", "deliveryContext": {"isRedelivery": False}}
_UNUSED_IN_MESSAGE = {"id": "", "type": "text", "quoteToken": ""}
_NO_ADDRESS = "?"


@dataclass(frozen=True)
class Message:
    """`chat` is the user, group or room that the answer goes to. `sent_at` is LINE's time, in milliseconds.

    The `text` of a shared location is its address. LINE may withhold the `sender` in a group.
    """

    id: str
    chat: str
    one_to_one: bool
    text: str
    reply_token: str | None
    sent_at: int
    sender: str = ""
    is_location: bool = False


def allowed_ids(settings: Settings) -> tuple[str, ...]:
    return tuple(dict.fromkeys(re.findall(r"[^\s、，;]+", " ".join(settings.line_users))))


def messages_in(
    events: list[Any], allowed: Collection[str], log: Callable[[str], None], *, mention_only: bool = False
) -> list[Message]:
    """Each event is read alone, because the SDK's parser gives up on a whole body for one odd event."""
    messages = []
    for event in events:
        try:
            content = _content(event, mention_only) if _is_allowed(event, allowed, log) else None
            if content and (message := _read(event, content)).text:
                messages.append(message)
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            log(tr("Ignored an event that could not be read ({error}).", error=type(error).__name__))
    return messages


def _is_allowed(event: dict[str, Any], allowed: Collection[str], log: Callable[[str], None]) -> bool:
    source = event.get("source") or {}
    ids = {kind: source[f"{kind}Id"] for kind in ("user", "group", "room") if source.get(f"{kind}Id")}
    if any(each in allowed for each in ids.values()):
        return True
    if ids and event["type"] in ("message", "follow", "join"):
        who = " in ".join(f"{kind} {each}" for kind, each in ids.items())
        log(tr("Not answering {who}. To allow it, add the id to RESEARCH_AGENT_LINE_USERS and restart.", who=who))
    return False


def _content(event: dict[str, Any], mention_only: bool) -> dict[str, Any] | None:
    """What was said, as a text message with its mentions of the bot; None if it is not for the bot to answer."""
    if event.get("mode") == "standby":  # another module of the channel has the chat
        return None
    ours: list[Any] = []
    if event["type"] == "postback" and event["postback"]["data"].startswith(BUTTON_PREFIX):
        return {"text": event["postback"]["data"].removeprefix(BUTTON_PREFIX), "mention": {"mentionees": ours}}
    if event["type"] != "message" or event["message"]["type"] not in ("text", "location"):
        return None
    message = event["message"]
    ours = [each for each in (message.get("mention") or {}).get("mentionees") or [] if each.get("isSelf")]
    if mention_only and event["source"]["type"] != "user" and not ours:
        return None
    text = message["text"] if message["type"] == "text" else message.get("address") or _NO_ADDRESS
    return {"text": text, "mention": {"mentionees": ours}}


def _read(raw: dict[str, Any], content: dict[str, Any]) -> Message:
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
        sender=printable(event.source.user_id or ""),
        is_location=raw.get("message", {}).get("type") == "location",
    )


def _fingerprint(raw: dict[str, Any]) -> str:
    """A name for an event that lacks one, which a redelivery shares."""
    lasting = [raw.get("timestamp"), raw["source"], raw.get("message") or raw["postback"]]
    return hashlib.sha256(json.dumps(lasting, sort_keys=True).encode()).hexdigest()


def _without_our_name(content: Any) -> str:
    """LINE counts a mention's place in UTF-16 units."""
    units = bytearray(content.text.encode("utf-16-le", "surrogatepass"))
    for mention in sorted(content.mention.mentionees or [], key=lambda mention: -mention.index):
        del units[2 * mention.index : 2 * (mention.index + mention.length)]
    return units.decode("utf-16-le", "ignore")
