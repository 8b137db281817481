import sys
import threading
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
import serpapi
from hypothesis import given
from hypothesis import strategies as st
from loopback import Response

from research_agent.errors import SetupError, ToolError, UserError
from research_agent.settings import load_settings
from research_agent.text.urls import find_urls
from research_agent.threads import background
from research_agent.types import Hit, SearchScope
from research_agent.web.fetch import Fetcher
from research_agent.web.search import SearchFailedError, arxiv, service
from research_agent.web.search.arxiv import Arxiv
from research_agent.web.search.brave import Brave
from research_agent.web.search.hits import hits_of
from research_agent.web.search.searcher import Searcher
from research_agent.web.search.wikipedia import Wikipedia

KEY = "key-0a1b2c3d4e5f"
URL = "https://example.jp/sake"
HIT = Hit("鮭 & 鱒", URL, "秋の鮭")
ROWS = [
    {"title": "鮭 &amp; 鱒", "link": url, "url": url, "href": url}
    | dict.fromkeys(("snippet", "description", "content", "body"), "秋の<strong>鮭</strong>\x1b\n")
    for url in (URL, f"{URL}#again", "javascript:alert(1)", None)
]
FOUND = {"organic_results": ROWS, "web": {"results": ROWS}, "results": ROWS}
NAMES = {"serpapi": "SerpAPI", "brave": "Brave", "tavily": "Tavily", "searxng": "SearXNG"}


@pytest.fixture
def server(new_server, monkeypatch):
    monkeypatch.setattr(service, "RETRY_PAUSES", (0, 0))
    monkeypatch.setattr(arxiv, "SECONDS_BETWEEN_CALLS", 0)
    monkeypatch.setattr(Brave, "seconds_between_calls", 0)
    return new_server(allowed=False)


def build(kind, **flags):
    settings = load_settings(**flags)
    return kind(settings, Fetcher(settings))


def searcher(server, provider, reply):
    server.routes["/search"] = server.routes["/res/v1/web/search"] = reply
    key = {} if provider == "searxng" else {f"{provider}_api_key": KEY}
    return build(Searcher, **{f"{provider}_url": server.url}, **key)


@pytest.mark.parametrize(
    ("provider", "japanese", "english"),
    [
        ("serpapi", {"gl": "jp", "hl": "ja", "engine": "google", "api_key": KEY}, {"gl": "us", "hl": "en"}),
        ("brave", {"country": "JP", "search_lang": "jp"}, {"search_lang": "en"}),
        ("tavily", {"query": "鮭の旬", "country": "japan"}, {"query": "salmon season"}),
        ("searxng", {"language": "ja", "format": "json"}, {"language": "en"}),
    ],
)
def test_each_provider_gives_plain_hits_in_the_locale_of_the_question(server, provider, japanese, english):
    search = searcher(server, provider, FOUND)
    assert search.provider == provider
    assert search.search("鮭の旬") == search.search("salmon season") == [HIT]
    for request, expected in zip(server.requests, (japanese, english), strict=True):
        assert expected.items() <= (request.query or request.json).items()


@pytest.mark.parametrize("provider", NAMES)
def test_a_scope_goes_to_each_service_in_its_own_terms(server, provider):
    today = load_settings().now().date()
    since = today - timedelta(days=20)
    operators = "鮭 (site:go.jp OR site:lg.jp) -site:a.go.jp"
    expected = {
        "serpapi": {"q": operators, "tbs": f"cdr:1,cd_min:{since:%m/%d/%Y}"},
        "brave": {"q": operators, "freshness": f"{since}to{today}"},
        "searxng": {"q": operators, "time_range": "month"},
        "tavily": {"include_domains": ["go.jp", "lg.jp"], "exclude_domains": ["a.go.jp"], "start_date": str(since)},
    }[provider]

    searcher(server, provider, FOUND).search("鮭", scope=SearchScope(("go.jp", "lg.jp"), ("a.go.jp",), str(since)))

    assert expected.items() <= (server.requests[0].query or server.requests[0].json).items()


def test_a_scope_too_wide_for_the_engine_is_left_to_the_caller(server):
    scope = SearchScope(tuple(f"town{n}.lg.jp" for n in range(40)), since=str(date(2001, 1, 1)))
    searcher(server, "searxng", FOUND).search("鮭", scope=scope)
    assert server.requests[0].query == {"q": "鮭", "format": "json", "language": "ja"}


def test_serpapis_own_client_makes_the_search(server, monkeypatch):
    get_dict = serpapi.GoogleSearch.get_dict
    only_by_the_client = {"answer_box": {"title": "旬", "link": "https://example.jp/shun", "answer": "9月"}}
    monkeypatch.setattr(serpapi.GoogleSearch, "get_dict", lambda client: get_dict(client) | only_by_the_client)

    assert [hit.title for hit in searcher(server, "serpapi", FOUND).search("鮭")] == ["旬", HIT.title]
    assert server.requests[0].query["source"] == "python"


def test_brave_keeps_to_the_free_plan_until_a_reply_shows_a_better_one(server, monkeypatch):
    monkeypatch.setattr(Brave, "seconds_between_calls", 1000)
    monkeypatch.setattr(service, "MAX_QUEUE_SECONDS", 0.2)
    free = searcher(server, "brave", Response(FOUND, headers={"X-RateLimit-Limit": "1, 2000"}))
    assert free.search("鮭") == [HIT]
    with pytest.raises(SearchFailedError, match="waiting for Brave"):
        free.search("鱒")
    paid = searcher(server, "brave", Response(FOUND, headers={"X-RateLimit-Limit": "1000000, 0"}))
    assert paid.search("鮭") == paid.search("鱒") == [HIT]


def test_a_wait_that_one_search_is_told_holds_for_the_others(server, monkeypatch):
    monkeypatch.setattr(service, "MAX_QUEUE_SECONDS", 0.05)
    search = searcher(server, "brave", Response({}, 429, headers={"X-RateLimit-Reset": "30, 86400"}))
    for query in "鮭鱒":
        with pytest.raises(SearchFailedError):
            search.search(query)
    assert len(server.requests) == 1


def test_a_search_that_never_answers_fails_alone(server, monkeypatch):
    monkeypatch.setattr(service, "SEARCH_SECONDS", 1)
    over = threading.Event()
    search = searcher(server, "serpapi", lambda request: (request.query["q"] == "鮭" or over.wait(30)) and FOUND)
    with pytest.raises(SearchFailedError, match="did not finish"):
        search.search("鱒")
    over.set()
    assert search.search("鮭") == [HIT]


def test_searxng_with_blocked_engines_fails_only_if_it_found_nothing(server):
    blocked = {"unresponsive_engines": [["startpage", "Suspended: CAPTCHA"]]}
    assert searcher(server, "searxng", FOUND | blocked).search("鮭") == [HIT]
    assert server.requests[0].headers["Accept-Language"] == "ja"
    with pytest.raises(SearchFailedError, match=r"startpage \(Suspended: CAPTCHA\)"):
        searcher(server, "searxng", {"results": []} | blocked).search("鮭")


def test_the_contact_goes_to_wikipedia_and_arxiv_only(server, monkeypatch):
    monkeypatch.setenv("RESEARCH_AGENT_CONTACT", "me@example.jp")
    server.routes |= {"/w/api.php": articles("サケ"), "/api/query": feed()}
    build(Wikipedia, wikipedia_url=server.url).search("鮭", "ja")
    build(Arxiv, arxiv_url=server.url).search("salmon")
    searcher(server, "serpapi", FOUND).search("鮭")
    assert ["me@example.jp" in request.headers["User-Agent"] for request in server.requests] == [True, True, False]


def test_providers_are_preferred_in_order_unless_one_is_named():
    both = {"tavily_api_key": KEY, "searxng_url": "http://127.0.0.1:1"}
    assert build(Searcher).provider == "keyless"
    assert build(Searcher, **both).provider == "tavily"
    assert build(Searcher, **both, search="searxng").provider == "searxng"
    with pytest.raises(SetupError, match="BRAVE_API_KEY"):
        build(Searcher, search="brave").search("鮭")


@pytest.mark.parametrize("provider", NAMES)
def test_no_results_is_an_empty_list(server, provider):
    nothing = {"search_metadata": {"status": "Success"}, "error": "Nothing was returned.", "results": []}
    assert searcher(server, provider, nothing).search("鮭") == []


@pytest.mark.parametrize("provider", NAMES)
@pytest.mark.parametrize(
    ("reply", "reason", "calls"),
    [
        (Response({"error": "Invalid API key"}, 401), "rejected", 1),
        (Response({"error": "Your account has run out of searches."}, 429), "quota", 1),
        (Response({"error": "Slow down"}, 429), "rate limit", 3),
        (Response({}, 429, headers={"Retry-After": 3600}), "rate limit", 1),
        (Response("<html>Bad Gateway</html>", 502), "502", 3),
        (Response("<html>Sign in</html>"), "not JSON", 1),
    ],
)
def test_a_failing_service_is_named(server, provider, reply, reason, calls):
    with pytest.raises(UserError, match=reason) as caught:
        searcher(server, provider, reply).search("鮭")
    assert NAMES[provider] in str(caught.value)
    assert len(server.requests) == calls
    assert isinstance(caught.value, SearchFailedError) == (reason not in ("rejected", "quota"))


def test_the_key_is_in_no_error(server):
    search = searcher(server, "serpapi", Response({"error": f"{KEY} is not valid"}, 401))
    with pytest.raises(UserError, match="SERPAPI_API_KEY") as rejected:
        search.search("鮭")
    server.stop()
    with pytest.raises(UserError, match="--docs") as unreachable:
        search.search("鮭")
    assert KEY not in f"{rejected.value} {unreachable.value} {unreachable.value.__cause__}"


def test_searxng_without_json_says_how_to_turn_it_on(server):
    with pytest.raises(UserError, match=r"settings\.yml"):
        searcher(server, "searxng", Response("Forbidden", 403)).search("鮭")


def test_a_passing_failure_is_retried(server):
    replies = iter([Response({"error": "Failed"}, 503), FOUND])
    assert searcher(server, "serpapi", lambda _: next(replies)).search("鮭") == [HIT]


@pytest.mark.parametrize("query", [" \n", "鮭" * 401, "refused by the service"])
def test_a_bad_query_is_for_the_model_to_fix(server, query):
    with pytest.raises(ToolError, match="few keywords"):
        searcher(server, "serpapi", Response({"error": "Missing query"}, 400)).search(query)


def test_an_answer_box_adds_to_the_results(server):
    linked = {"title": "旬", "link": "https://example.jp/shun", "answer": "9月"}
    for box, first in ((linked, [Hit("旬", linked["link"], "9月")]), ({"answer": "9月"}, []), ([], [])):
        assert searcher(server, "serpapi", FOUND | {"answer_box": box}).search("鮭") == [*first, HIT]


def test_two_searches_at_once_leave_stdout_alone(server):
    both, stdout = threading.Barrier(2), sys.stdout
    search = searcher(server, "serpapi", lambda _: (both.wait(30), FOUND)[1])
    assert [found.result() for found in [background(search.search, query) for query in "鮭鱒"]] == [[HIT], [HIT]]
    assert sys.stdout is stdout
    assert not stdout.closed


@given(
    st.recursive(
        st.none() | st.integers() | st.text() | st.just(URL),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["title", "url", "content"]), inner),
    )
)
def test_a_reply_of_any_shape_gives_only_web_hits(rows):
    assert all(hit.url == URL and hit.title for hit in hits_of(rows, url="url", snippet="content"))


def articles(*titles):
    return {"query": {"search": [{"title": title, "snippet": '<span class="m">鮭</span>の話'} for title in titles]}}


def scraper(monkeypatch, text):
    monkeypatch.setitem(sys.modules, "ddgs", SimpleNamespace(DDGS=lambda **_: SimpleNamespace(text=text)))


def test_keyless_search_never_asks_for_or_gives_a_machine_written_encyclopedia(monkeypatch):
    asked = []

    def text(query, backend, **_):
        asked.extend(backend.split(","))
        return [{"title": "鮭", "href": "https://www.grokipedia.com/page/Salmon"}, *ROWS * ("mojeek" in backend)]

    scraper(monkeypatch, text)

    assert build(Searcher).search("鮭") == [HIT]
    assert not {"auto", "all", "grokipedia"} & set(asked)


def test_keyless_search_asks_ddgs_and_then_wikipedia(server, monkeypatch):
    def text(query, region, **_):
        if (query, region) != ("鮭", "jp-jp"):
            raise RuntimeError("No results found.")
        return ROWS

    scraper(monkeypatch, text)
    server.routes["/w/api.php"] = articles("マス")
    search = build(Searcher, wikipedia_url=server.url)

    assert search.search("鮭") == [HIT]
    assert server.requests == []
    assert search.search("鱒") == [Hit("マス", "https://ja.wikipedia.org/wiki/マス", "鮭の話")]
    server.stop()
    with pytest.raises(UserError, match=r"(?s)no network.*--docs"):
        search.search("鱒")


@pytest.mark.parametrize(
    ("question", "keywords", "language"),
    [
        ("北海道の名産品について教えてください", "北海道 名産品", "ja"),
        ("富士山の標高は何メートル？", "富士山 標高 メートル", "ja"),
        ("鮭と鱒", "鮭 OR 鱒", "ja"),
        ("What is the capital of Peru?", "capital Peru", "en"),
    ],
)
def test_wikipedia_finds_articles_for_a_question(server, question, keywords, language):
    server.routes["/w/api.php"] = lambda request: articles(*["A"] * (request.query["srsearch"] == keywords))
    assert build(Wikipedia, wikipedia_url=server.url).search(question, language)


def test_wikipedia_urls_survive_in_prose(server):
    server.routes["/w/api.php"] = articles("火星 (惑星)", "Apple Inc.", "What? 100%", "夢を見る。")
    urls = [hit.url for hit in build(Wikipedia, wikipedia_url=server.url).search("a", "ja")]
    assert len(urls) == 4
    assert find_urls(". ".join(urls)) == urls


@pytest.mark.parametrize(
    "extract", ["川を上る。\n\n\n=== 生態 ===\n海で育つ。", "<p>川を上る。</p><h3>生態</h3><p>海で育つ。</p>"]
)
def test_an_article_has_headings_and_its_public_address(server, extract):
    server.routes["/w/api.php"] = {"query": {"pages": {"7": {"title": "サケ", "extract": extract}}}}
    article = build(Wikipedia, wikipedia_url=server.url).article("鮭", "ja")
    assert article.url == "https://ja.wikipedia.org/wiki/サケ"
    assert server.requests[0].query["redirects"]
    assert article.text == "川を上る。\n### 生態\n海で育つ。"


def test_a_missing_article_says_so(server):
    server.routes["/w/api.php"] = {"query": {"pages": {"-1": {"title": "無", "missing": ""}}}}
    with pytest.raises(ToolError, match="no article"):
        build(Wikipedia, wikipedia_url=server.url).article("無", "ja")


def feed(entries="", status=200):
    return Response(f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>', status)


PAPER = (
    "<entry><id>http://arxiv.org/abs/2401.00001v2</id><title>Counting\n Salmon</title><summary>If a &lt; b.</summary>"
    "<published>2024-01-01T00:00:00Z</published><author><name>Example Lab</name></author></entry>"
)


def test_arxiv_finds_and_reads_papers(server):
    server.routes["/api/query"] = feed(PAPER)
    papers = build(Arxiv, arxiv_url=server.url)

    assert papers.search("counting of salmon") == [
        Hit("Counting Salmon", "https://arxiv.org/abs/2401.00001v2", "If a < b.")
    ]
    text = papers.paper("https://arxiv.org/pdf/2401.00001v2.pdf").text

    assert all(fact in text for fact in ("Example Lab", "2024-01-01", "If a < b."))
    assert server.requests[0].query["search_query"] == "all:counting AND all:salmon"
    assert server.requests[1].query["id_list"] == "2401.00001v2"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (feed(), "no paper"),
        (feed("<entry><id>https://arxiv.org/api/errors#x</id><summary>bad id</summary></entry>", 400), "bad id"),
        (Response("Rate exceeded.", 429), "429"),
        (Response("<html>"), "not a list of papers"),
    ],
)
def test_arxiv_failures_are_observations(server, reply, reason):
    server.routes["/api/query"] = reply
    with pytest.raises(ToolError, match=reason):
        build(Arxiv, arxiv_url=server.url).paper("2401.00001")


def test_arxiv_is_not_called_again_before_its_pause_is_over(server, monkeypatch):
    monkeypatch.setattr(arxiv, "SECONDS_BETWEEN_CALLS", 1000)
    monkeypatch.setattr(arxiv, "MAX_WAIT_SECONDS", 0.01)
    server.routes["/api/query"] = feed()
    papers = build(Arxiv, arxiv_url=server.url)
    assert papers.search("salmon") == []
    with pytest.raises(ToolError, match="waiting for arXiv"):
        papers.search("trout")
    assert len(server.requests) == 1
