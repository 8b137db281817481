"""Which pages are searched for, read, skipped and waited for."""

import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library import Library

from research_agent.errors import BudgetError, ToolError, UserError
from research_agent.reports import gather
from research_agent.reports.pipeline import research
from research_agent.reports.plan import read_queries
from research_agent.types import Document

QUESTION = "北見市の玉ねぎの収穫量は？"
FACT = "北見市の玉ねぎの収穫量は24万トンである。"
OTHER = "小樽運河は1923年に完成した水路である。"


def test_the_plan_is_made_while_the_first_pages_are_read():
    read = threading.Event()
    library = Library(plan=lambda _: '["北見 玉ねぎ 統計"]' if read.wait(20) else "", write=f"{FACT}[1]")
    url = "https://first.test/"
    library.publish("運河", lambda: read.set() or Document(url, "運河", OTHER), url=url)
    found = library.publish("統計", FACT, found_by="北見 玉ねぎ 統計")

    report = research(QUESTION, library)

    assert library.searches == [QUESTION, "北見 玉ねぎ 統計"]
    assert report.claims[0].url == found


def test_given_queries_need_no_plan_and_each_page_is_read_once():
    library = Library(write=f"{FACT}[1]")
    url = library.publish("統計", FACT)
    library.publish("統計", FACT, url=f"{url}?utm_source=x#top")

    research(QUESTION, library, queries=["玉ねぎ 統計", QUESTION, " "])

    assert sorted(library.searches) == sorted([QUESTION, "玉ねぎ 統計"]) and library.reads == [url]
    assert "plan" not in dict(library.calls)


@pytest.mark.parametrize(
    ("reply", "queries"),
    [
        ('```json\n["a b", "c",]\n```', ["a b", "c"]),
        ('{"queries": [{"query": "a"}]}', ["a"]),
        ("1. 北見 玉ねぎ\n2. 「収穫量」", ["北見 玉ねぎ", "収穫量"]),
        ("収穫量は24万トンです。[1]", []),
        ('["...", "..."]', []),
        ('["cut', []),
    ],
)
def test_planning_replies(reply, queries):
    assert read_queries(reply) == queries


@given(st.text('[]{}",:a1 \n-'))
def test_any_planning_reply_gives_a_list_of_text(reply):
    assert all(isinstance(query, str) for query in read_queries(reply))


def test_the_last_of_twenty_hits_is_read_when_its_snippet_fits():
    library = Library()
    for n in range(19):
        library.publish(f"旅の記録 {n}", OTHER)
    best = library.publish("農業統計", FACT, snippet=FACT)

    assert research(QUESTION, library).claims[0].url == best
    assert len(library.reads) <= 12


def test_failed_pages_are_listed_and_later_hits_take_their_place():
    library = Library()
    failed = [library.publish(QUESTION, ToolError("HTTP 403")) for _ in range(8)]
    url = library.publish("統計", FACT)

    report = research(QUESTION, library)

    assert [(item.url, item.reason) for item in report.skipped] == [(each, "HTTP 403") for each in failed]
    assert [source.url for source in report.sources] == [url]


@pytest.mark.parametrize("error", [UserError("The key was rejected.", next_step="Set it."), ToolError("No route.")])
def test_a_failing_search_is_an_error(error):
    library = Library()
    library.hits = error

    with pytest.raises(type(error)):
        research(QUESTION, library)


def test_a_slow_page_is_left_once_the_rest_is_enough_and_on_resuming_too(monkeypatch):
    monkeypatch.setattr(gather, "GRACE_SECONDS", 0.05)
    library, release, slow = Library(), threading.Event(), "https://slow.test/"
    library.publish("遅い", lambda: release.wait(20) and Document(slow, "遅い", FACT.replace("24", "30")), url=slow)
    library.publish("統計", FACT)

    report = research(QUESTION, library)
    release.set()

    assert [item.url for item in report.skipped] == [slow] and report.status == "done"
    assert research(QUESTION, library) == report


def test_a_slow_page_is_waited_for_while_the_rest_has_no_answer(monkeypatch):
    monkeypatch.setattr(gather, "GRACE_SECONDS", 0.01)
    library, slow = Library(), "https://slow.test/"
    library.publish("遅い", lambda: threading.Event().wait(0.3) or Document(slow, "遅い", FACT), url=slow)
    library.publish("運河", OTHER)

    assert research(QUESTION, library).claims[0].url == slow


@pytest.mark.parametrize("call", ["plan", "write"])
def test_a_spent_budget_hands_over_what_was_found(call):
    library = Library(**{call: BudgetError("The cost limit was reached.")})
    library.publish("統計", FACT)

    report = research(QUESTION, library)

    assert report.status == "partial" and report.claims[0].text == FACT
    assert "The cost limit was reached" in report.notices[0]


def test_deep_goes_on_for_what_is_unanswered_and_writes_by_section():
    facts = {
        "北海道の昆布": "北海道の昆布はだしに使われる名産品である。",
        "北海道の菓子": "北海道の菓子にはべこ餅がある。",
    }
    follow_ups = iter(['["北海道の菓子"]', "[]"])
    library = Library(
        plan='["北海道の昆布"]',
        follow=lambda _: next(follow_ups),
        write="北海道の名産品は海産物が中心である。[1]",
        section=lambda material: next(f"{fact}[1]" for query, fact in facts.items() if f"質問: {query}" in material),
    )
    library.publish("概観", "北海道の名産品は海産物が中心である。")
    urls = [library.publish(query, fact, found_by=query) for query, fact in facts.items()]

    report = research("北海道の名産品", library, depth="deep")

    assert [block.text for block in report.body if block.kind == "heading"] == list(facts)
    assert [claim.url for claim in report.claims[1:]] == urls
