"""Answers on their way to LINE, by a clock that the test moves."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from line_channel import EXPIRED, OVER_QUOTA, OWNER, Channel
from loopback import Response

from research_agent.servers.line.api import LineApi
from research_agent.servers.line.delivery import Courier
from research_agent.servers.line.events import Message
from research_agent.servers.line.mailbox import KEEP_DAYS, Mailbox
from research_agent.servers.line.splitting import split_into_calls
from research_agent.settings import load_settings


class Office:
    """Opens the mailbox anew for everything, as if the process had restarted."""

    def __init__(self):
        self.now, self.log = 1000.0, []

    @property
    def mailbox(self):
        return Mailbox(load_settings().home, lambda: self.now)

    def answer(self, id, text, after=0):
        message = Message(id, OWNER, True, "質問", f"token-{id}", 0)
        self.mailbox.accept([message])
        self.now += after
        self.mailbox.answer(message, split_into_calls(text))
        self.wait(0)

    def wait(self, seconds):
        self.now += seconds
        for chat in self.mailbox.chats_to_deliver_to():
            Courier(self.mailbox, LineApi(load_settings()), self.log.append).deliver(chat)


@pytest.fixture
def line(new_server, monkeypatch):
    return Channel(new_server(allowed=False), monkeypatch)


@pytest.fixture
def office(line):
    return Office()


def test_a_version_1_mailbox_keeps_its_answer_and_its_message(office, line):
    (home := load_settings().home).mkdir()
    with closing(sqlite3.connect(home / "line.db")) as connection:
        connection.executescript(Path(__file__).with_name("line-v1.sql").read_text("utf-8"))

    office.wait(0)

    assert line.delivered == [("tok-a", ["おはようございます"])]
    assert office.mailbox.start_next("Uowner") == (Message("01B", "Uowner", True, "在庫", "tok-b", 2), 1)


def test_a_slow_answer_is_pushed(office, line):
    office.answer("1", "答え", after=61)

    assert line.delivered == [(OWNER, ["答え"])] and not line.calls("reply")


def test_a_refused_token_leads_to_pushes_with_one_key_until_line_has_it(office, line):
    line.trouble |= {"reply": [EXPIRED], "push": [Response("<html>", 502), Response({}, 409)]}

    office.answer("1", "答え")
    office.wait(1)
    office.wait(1000)

    first, second = (call.headers["X-Line-Retry-Key"] for call in line.calls("push"))
    assert first == second and office.mailbox.parcels(OWNER) == []


def test_a_busy_line_gets_the_free_reply_again_when_it_said(office, line):
    line.trouble["reply"] = [Response({}, 429, headers={"Retry-After": "20"})]

    office.answer("1", "答え")
    office.wait(10)
    assert line.delivered == []
    office.wait(10)

    assert line.delivered == [("token-1", ["答え"])]


def test_an_answer_outlasts_an_outage(office, line, new_server, monkeypatch):
    gone = new_server(allowed=False)
    gone.stop()
    monkeypatch.setenv("RESEARCH_AGENT_LINE_URL", gone.url)
    office.answer("1", "答え")

    monkeypatch.setenv("RESEARCH_AGENT_LINE_URL", line.server.url)
    office.wait(3600)

    assert line.delivered == [(OWNER, ["答え"])]


def test_with_no_pushes_left_an_answer_goes_with_the_next_reply(office, line):
    line.trouble["push"] = [OVER_QUOTA]

    office.answer("1", "遅い答え", after=61)
    office.answer("2", "次の答え")

    assert line.delivered == [("token-2", ["遅い答え", "次の答え"])] and "used up" in office.log[0]


def test_a_bad_access_token_is_named_and_the_answer_kept(office, line):
    line.trouble["reply"] = [Response({"message": "Authentication failed."}, 401)]

    office.answer("1", "答え")

    assert "LINE_CHANNEL_ACCESS_TOKEN" in office.log[0] and len(office.mailbox.parcels(OWNER)) == 1


def test_a_message_that_line_keeps_refusing_does_not_block_the_chat(office, line):
    line.trouble["push"] = [Response({"message": "Failed to send messages"}, 400)] * 3

    office.answer("1", "だめな答え", after=61)
    office.wait(5)
    office.answer("2", "次の答え", after=61)

    assert line.delivered == [(OWNER, ["次の答え"])] and "Gave up" in office.log[-1]


def test_an_unreadable_receipt_is_still_a_delivery(office, line):
    line.trouble["reply"] = [Response({})]

    office.answer("1", "答え")

    assert office.mailbox.parcels(OWNER) == [] and not line.calls("push")


def test_what_five_messages_cannot_hold_follows_by_push(office, line):
    office.answer("1", "🍎" * 15_001)

    assert [(to, list(map(len, texts))) for to, texts in line.delivered] == [
        ("token-1", [2500] * 5),
        (OWNER, [2500, 1]),
    ]


def test_an_event_is_known_until_it_is_old(office):
    again = Message("1", OWNER, True, "質問", None, 0)
    office.answer("1", "答え")

    for days, waiting in ((KEEP_DAYS - 1, []), (2, [OWNER])):
        office.now += days * 86400
        office.mailbox.prune()
        office.mailbox.accept([again])
        assert office.mailbox.chats_to_answer() == waiting


@given(
    st.lists(
        st.tuples(st.sampled_from(["あ", "🍎", "a ", "文。", "行\n", "👩\u200d🍳", "か\u3099"]), st.integers(1, 6000))
    )
)
def test_splitting_loses_nothing_and_keeps_to_the_limits(runs):
    text = "".join(piece * count for piece, count in runs)

    calls = split_into_calls(text)

    messages = [message for call in calls for message in call]
    assert "".join(messages).rstrip() == text.rstrip() and all(1 <= len(call) <= 5 for call in calls)
    assert all(len(message.encode("utf-16-le")) <= 10_000 for message in messages)
    assert not any(message.startswith(("\u200d", "🍳", "\u3099")) for message in messages)
