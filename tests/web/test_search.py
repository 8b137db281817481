import sys
import threading
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import Response

from research_agent.errors import SetupError, ToolError, UserError
from research_agent.settings import load_settings
from research_agent.text.urls import find_urls
from research_agent.threads import background
from research_agent.types import Hit
from research_agent.web.fetch import Fetcher
from research_agent.web.search import arxiv, service
from research_agent.web.search.arxiv import Arxiv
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
    assert NAMES[provider] in str(caught.value) and len(server.requests) == calls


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
    assert sys.stdout is stdout and not stdout.closed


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


def test_keyless_search_asks_ddgs_and_then_wikipedia(server, monkeypatch):
    def text(query, region, max_results):
        if (query, region) != ("鮭", "jp-ja"):
            raise RuntimeError("No results found.")
        return ROWS

    monkeypatch.setitem(sys.modules, "ddgs", SimpleNamespace(DDGS=lambda: SimpleNamespace(text=text)))
    server.routes["/w/api.php"] = articles("マス")
    search = build(Searcher, wikipedia_url=server.url)

    assert search.search("鮭") == [HIT] and server.requests == []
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
    assert len(urls) == 4 and find_urls(". ".join(urls)) == urls


@pytest.mark.parametrize(
    "extract", ["川を上る。\n\n\n=== 生態 ===\n海で育つ。", "<p>川を上る。</p><h2>生態</h2><p>海で育つ。</p>"]
)
def test_an_article_has_headings_and_its_public_address(server, extract):
    server.routes["/w/api.php"] = {"query": {"pages": {"7": {"title": "サケ", "extract": extract}}}}
    article = build(Wikipedia, wikipedia_url=server.url).article("鮭", "ja")
    assert article.url == "https://ja.wikipedia.org/wiki/サケ" and server.requests[0].query["redirects"]
    assert article.text.replace("##", "#") == "川を上る。\n# 生態\n海で育つ。"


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
