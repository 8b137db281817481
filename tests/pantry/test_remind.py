"""The day's digest, and its one push."""

from datetime import timedelta

import pytest
from jma_site import JmaSite
from line_channel import FAMILY, OVER_QUOTA, OWNER, PARTNER, Channel

from research_agent.settings import Settings


@pytest.fixture
def line(new_server, monkeypatch):
    return Channel(new_server(allowed=False), monkeypatch)


def test_the_digest_has_what_is_near_what_to_buy_and_the_weather(cli, new_server, monkeypatch):
    JmaSite(new_server(allowed=False), monkeypatch)
    monkeypatch.setenv("RESEARCH_AGENT_PLACE", "帯広")
    for product, days in (("刺身", 1), ("缶詰", 90)):
        cli("pantry", "add", product, "--expires", Settings().now().date() + timedelta(days))
    cli("shopping", "add", "わさび")

    digest = cli("remind", "--json").json

    assert (digest["expiring"], digest["shopping"]) == (["刺身 1（明日まで）"], ["わさび"])
    assert "帯広" in digest["text"]


def test_it_does_without_jma(cli, new_server, monkeypatch):
    monkeypatch.setenv("RESEARCH_AGENT_JMA_URL", new_server(allowed=False).url)
    monkeypatch.setenv("RESEARCH_AGENT_PLACE", "帯広")

    assert "天気は取得できませんでした" in cli("remind").out


def test_each_chat_gets_one_push_a_day_and_a_refused_one_is_made_up_for(cli, line, monkeypatch):
    monkeypatch.setenv("RESEARCH_AGENT_TIMEZONE", "Etc/GMT+12")
    line.trouble["push"] = [OVER_QUOTA]

    assert [cli("remind", "--line").code for _ in range(3)] == [1, 0, 0]
    assert [chat for chat, _ in line.delivered] == [PARTNER, FAMILY, OWNER]

    monkeypatch.setenv("RESEARCH_AGENT_TIMEZONE", "Etc/GMT-12")  # where it is tomorrow
    assert cli("remind", "--line", "--json").json["pushed"] == [OWNER, PARTNER, FAMILY]


def test_a_missing_channel_is_named(cli):
    outcome = cli("remind", "--line")

    assert outcome.code == 2
    assert "RESEARCH_AGENT_LINE_USERS" in outcome.err
