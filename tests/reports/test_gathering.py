"""Which pages are searched for, read, skipped and waited for."""

import re
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library import Library, research

from research_agent.errors import BudgetError, ToolError, UserError
from research_agent.reports import gather
from research_agent.reports.plan import read_plan, searches_in
from research_agent.types import Document, Passage, SearchScope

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

    assert sorted(library.searches) == sorted([QUESTION, "玉ねぎ 統計"])
    assert library.reads == [url]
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
    assert list(read_plan(reply).queries) == queries


def test_the_last_of_twenty_hits_is_read_when_its_snippet_fits():
    library = Library()
    for n in range(19):
        library.publish(f"旅の記録 {n}", OTHER)
    best = library.publish("農業統計", FACT, snippet=FACT)

    assert research(QUESTION, library).claims[0].url == best
    assert len(library.reads) <= 16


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

    assert [item.url for item in report.skipped] == [slow]
    assert report.status == "done"
    assert research(QUESTION, library) == report


def test_a_slow_page_that_comes_while_the_model_reads_is_used_after_its_next_search(monkeypatch):
    monkeypatch.setattr(gather, "GRACE_SECONDS", 0.05)
    release, slow, news = threading.Event(), "https://slow.test/", "北見市の玉ねぎは貨物列車で運ばれる。"
    library = Library(write=[lambda _: release.set() or '["輸送"]', lambda material: news * (news in material)])
    library.publish("遅い", lambda: release.wait(20) and Document(slow, "遅い", news), url=slow)
    library.publish("統計", FACT)
    other = "https://other.test/"
    library.publish(
        "運河", lambda: threading.Event().wait(0.5) or Document(other, "運河", OTHER), url=other, found_by="輸送"
    )

    report = research(QUESTION, library)

    assert [(claim.text, claim.url) for claim in report.claims] == [(news, slow)]
    assert report.skipped == []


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

    assert report.status == "partial"
    assert report.claims[0].text == FACT
    assert "The cost limit was reached" in report.notices[0]


@given(st.text('[]{}",:a1 \n-'))
def test_any_reply_gives_queries_that_are_text(reply):
    assert all(isinstance(query, str) for query in [*read_plan(reply).queries, *(searches_in(reply) or [])])


@pytest.mark.parametrize(
    ("reply", "searches"),
    [
        ('```json\n["a b"]\n```', ["a b"]),
        ('I need more first: ["a b"]', ["a b"]),
        ("[]", []),
        ("[1]", None),
        ('Write ["a", "b"] for a list. [1]', None),
        ("An empty list is [] in Python.", None),
    ],
)
def test_a_writers_request_for_searches_is_told_from_a_draft(reply, searches):
    assert searches_in(reply) == searches


def test_the_writer_may_search_again_after_reading():
    library = Library(write=['["北見 収穫量"]', f"{FACT}[1]"])
    library.publish("祭り", "今年の収穫祭は北見市で開かれた。")
    url = library.publish("統計", FACT, found_by="北見 収穫量")

    report = research("今年の収穫祭を開いた市の玉ねぎ", library)

    assert [(claim.url, claim.verdict) for claim in report.claims] == [(url, "supported")]
    assert "収穫祭は北見市" in library.prompts_for("write")[1]
    assert library.screen == f"{FACT}[1]\n"


def test_a_writer_that_only_ever_asks_comes_to_an_end():
    library = Library(write=['["first"]', '["second"]', '["third"]'])
    library.publish("統計", FACT)
    for query in ("first", "second", "third"):
        library.publish(query, f"The {query} page is on something else.", found_by=query)

    report = research(QUESTION, library)

    assert ["JSON array" in prompt for prompt in library.prompts_for("write")] == [True, True, False]
    assert FACT in [claim.text for claim in report.claims]


def test_a_search_that_brought_nothing_is_the_last_one_offered():
    library = Library(write=['["again"]', f"{FACT}[1]"])
    library.publish("統計", FACT)

    research(QUESTION, library)

    assert ["JSON array" in prompt for prompt in library.prompts_for("write")] == [True, False]


def test_sources_that_the_writer_found_useless_are_not_shown_again():
    def write(material):
        useless = re.search(r"\[(\d)\] 運河", material)
        return f'["北見 収穫量", "drop {useless[1]}"]' if useless else f"{FACT}[1]"

    library = Library(write=write)
    library.publish("運河", "小樽運河は1923年に完成した。")
    library.publish("祭り", "今年の収穫祭は北見市で開かれた。")
    library.publish("統計", FACT, found_by="北見 収穫量")

    research(QUESTION, library)

    _, second = library.prompts_for("write")
    assert "小樽運河" not in second
    assert "収穫祭は北見市" in second
    assert library.searches == [QUESTION, "北見 収穫量"]


def test_when_nothing_is_found_the_model_plans_once_more():
    library = Library(plan=["[]", '["玉ねぎ"]'], write=f"{FACT}[1]")
    library.publish("統計", FACT, found_by="玉ねぎ")

    assert research(QUESTION, library).status == "done"


def test_a_passage_that_only_a_planned_query_finds_is_not_vetoed():
    library = Library(plan='["per diem"]')
    library.add_file("rules.md", "The per diem is 40 dollars.")
    for n in range(70):
        library.files[:0] = [Passage(f"{n}.md", "note", f"Bicycles are parked in shed {n}.")]

    research("What am I paid on a trip?", library)

    assert "40 dollars" in library.prompts_for("write")[0]


def test_names_in_the_best_passages_lead_to_further_ones():
    library = Library(model=True)
    library.files = [Passage(f"{n}.md", "note", f"Bicycles are parked in shed {n}.") for n in range(70)]
    library.add_file("a.md", "The lighthouse keeper was born in Tarnwick.")
    library.add_file("b.md", "Tarnwick lies on the Esk.")

    research("Which river passes the lighthouse keeper's birthplace?", library)

    assert "on the Esk" in library.prompts_for("write")[0]


def test_one_failing_or_late_search_costs_only_its_own_hits(monkeypatch):
    monkeypatch.setattr(gather, "SEARCH_SECONDS", 0.2)
    library, release = Library(write=f"{FACT}[1]"), threading.Event()
    library.publish("統計", FACT)
    library.hits_for = {"bad": UserError("HTTP 503", next_step="Wait."), "late": lambda: release.wait(20) and []}

    report = research(QUESTION, library, queries=("bad", "late"))
    release.set()

    assert report.status == "done"
    assert [item.url for item in report.skipped] == ["search: bad", "search: late"]


SITES = ["https://www.maff.go.jp/a", "https://stat.go.jp/b", "https://ago.jp/c"]


@pytest.mark.parametrize(
    ("scope", "read"),
    [
        (SearchScope(sites=("go.jp",)), SITES[:2]),
        (SearchScope(sites=("go.jp",), excluded_sites=("stat.go.jp",)), SITES[:1]),
        (SearchScope(excluded_sites=("go.jp",)), SITES[2:]),
    ],
)
def test_only_the_sites_that_were_asked_for_are_read(scope, read):
    library = Library(model=True)
    for url in SITES:
        library.publish("統計", FACT, url=url)

    research(QUESTION, library, scope=scope)

    assert sorted(library.reads) == sorted(read)


def test_sites_and_a_date_in_the_requests_words_are_enforced():
    library = Library(plan='{"queries": [], "sites": ["*.go.jp", "農林水産省"], "since": "2025-01-01"}')
    for url, date in zip(SITES, ["2025-01-01", "2024-12-31", None], strict=True):
        library.publish("統計", FACT, url=url, published=date)

    report = research(f"{QUESTION} 2025年以降の go.jp だけで", library)

    assert [(source.url, source.published) for source in report.sources] == [(SITES[0], "2025-01-01")]
    assert "(www.maff.go.jp, 2025-01-01)" in library.prompts_for("write")[0]


def test_the_answer_at_the_end_of_a_huge_page_is_found():
    library = Library(model=True)
    library.publish("Canals", "".join(f"# Lock {n}\nIt is deep.\n" for n in range(1500)) + "# Last\nOtters live here.")

    research("otters", library, depth="quick")

    assert "Otters live here." in library.prompts[0]


def test_limits_that_a_small_model_made_up_are_not_enforced():
    plan = '{"queries": [], "sites": ["go.jp"], "since": "2026-04-01", "length": 20}'
    library = Library(plan=plan, write=f"{FACT}[1]", prompt_tokens=3000)
    library.publish("統計", FACT, published="2020-01-01")

    report = research(QUESTION, library)

    assert (report.status, report.scope) == ("done", SearchScope())
