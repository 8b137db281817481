import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loopback import Response, page

from research_agent.errors import ToolError
from research_agent.settings import load_settings
from research_agent.threads import background
from research_agent.types import Document
from research_agent.weather.describe import describe_reply
from research_agent.web.cache import Entry, PageCache, prune_cache
from research_agent.web.fetch import Fetcher
from research_agent.web.pages import PageReader

SALMON = "鮭は秋になると生まれた川を上る。"


def reader(**flags):
    settings = load_settings(**flags)
    return PageReader(settings, Fetcher(settings), describe_reply)


def robots(text):
    return Response(text, kind="text/plain")


@pytest.fixture
def site(new_server):
    server = new_server()
    server.routes["/a"] = server.routes["/private/a"] = page("鮭", SALMON)
    return server


@pytest.fixture
def later(monkeypatch):
    now = time.time()
    return lambda seconds: monkeypatch.setattr(time, "time", lambda: now + seconds)


def test_read_prints_a_page(cli, site):
    result = cli("read", f"「{site.url}/a」を取得")
    assert result.code == 0 and SALMON in result.out and "サイトメニュー" not in result.out
    assert cli("read", f"{site.url}/a", "--json").json["title"] == "鮭"


def test_read_prints_a_file(cli):
    Path("メモ.txt").write_bytes(SALMON.encode("cp932"))
    assert cli("read", "メモ.txt").out.strip() == SALMON


@pytest.mark.parametrize(
    ("source", "reason"),
    [("missing.log", "no such file"), ("", "no such file"), (".", "folder"), ("file:///tmp/a", "Only http")],
)
def test_read_says_why_it_cannot(cli, source, reason):
    result = cli("read", source, "--json")
    assert result.code == 1 and reason in result.json["error"]


def test_a_page_is_fetched_once_until_it_expires(site, later):
    site.routes["/old"] = Response(status=301, headers={"Location": "/a"})
    assert reader().read(f"{site.url}/old").url == f"{site.url}/old"
    assert reader().read(f"{site.url}/old#top").url == f"{site.url}/old#top"
    assert site.paths == ["/old", "/a"]
    reader().read(f"{site.url}/old", fresh=True)
    later(86400)
    reader().read(f"{site.url}/old")
    assert site.paths.count("/a") == 3


def test_data_expires_soon_and_errors_and_no_store_are_not_kept(site, later):
    site.routes["/data"] = {"stock": 3}
    site.routes["/secret"] = Response(SALMON, kind="text/plain", headers={"Cache-Control": "No-Store"})
    for seconds in (0, 30, 120):
        later(seconds)
        reader().read(f"{site.url}/data")
        reader().read(f"{site.url}/secret")
        with pytest.raises(ToolError, match="404"):
            reader().read(f"{site.url}/missing")
    assert [site.paths.count(path) for path in ("/data", "/secret", "/missing")] == [2, 3, 3]


def test_a_cached_private_page_needs_its_host_allowed_still(site, new_server):
    front = new_server()
    front.routes["/go"] = Response(status=302, headers={"Location": f"{site.url}/a"})
    for url in (f"{site.url}/a", f"{front.url}/go"):
        reader().read(url)
        with pytest.raises(ToolError, match="private"):
            reader(allow_hosts=front.host).read(url)


@pytest.mark.parametrize("obstacle", ["cache", "cache/pages.sqlite"])
def test_a_broken_cache_fails_no_read(site, obstacle):
    path = load_settings().home / obstacle
    path.parent.mkdir(parents=True)
    path.write_text("not a database" * 100)
    assert SALMON in reader().read(f"{site.url}/a", polite=True).text


def test_pruning_removes_old_pages_only(site, later):
    home = load_settings().home
    assert prune_cache(home, 0) == 0
    reader().read(f"{site.url}/a")
    later(3600)
    reader().read(f"{site.url}/private/a")
    assert (prune_cache(home, 1), prune_cache(home, 0.02), prune_cache(home, 0)) == (0, 1, 1)


@given(st.text(st.characters(exclude_categories=())), st.lists(st.text()).map(tuple))
def test_the_cache_gives_back_what_it_was_given(text, links):
    cache, entry = PageCache(load_settings()), Entry(Document("u", text, text, links), (("u", True),))
    cache.put("key", entry, 1000)
    assert cache.get("key") == entry


def test_a_disallowed_page_is_neither_requested_nor_served_from_the_cache(site, new_server):
    site.routes["/robots.txt"] = robots("\ufeffUser-agent: research-agent\r\nDisallow: /private")
    front = new_server()
    front.routes["/go"] = Response(status=302, headers={"Location": f"{site.url}/private/a"})
    for requested, url in enumerate((f"{site.url}/private/a", f"{front.url}/go")):
        with pytest.raises(ToolError, match=r"robots\.txt"):
            reader().read(url, polite=True)
        assert site.paths.count("/private/a") == requested
        assert SALMON in reader().read(url).text
        with pytest.raises(ToolError, match=r"robots\.txt"):
            reader().read(url, polite=True)


def test_many_threads_share_one_robots_file_and_one_copy_of_a_page(site):
    site.routes["/robots.txt"] = lambda _: time.sleep(0.05) or robots("User-agent: *\nDisallow: /private")
    pages = reader()
    reads = [background(pages.read, f"{site.url}/a?n={n % 3}", polite=True) for n in range(12)]
    assert all(SALMON in read.result().text for read in reads)
    assert sorted(site.paths) == ["/a", "/a", "/a", "/robots.txt"]


def test_a_robots_file_with_a_server_error_keeps_robots_out(site):
    site.routes["/robots.txt"] = Response("", 500)
    with pytest.raises(ToolError, match=r"robots\.txt"):
        reader().read(f"{site.url}/a", polite=True)
    assert "/a" not in site.paths


def test_a_jma_overview_is_read_as_text_from_the_mirror(new_server):
    mirror, path = new_server(allowed=False), "/bosai/forecast/data/overview_forecast/130000.json"
    mirror.routes[path] = {
        "publishingOffice": "気象庁",
        "reportDatetime": "2026-01-05T16:37:00+09:00",
        "targetArea": "東京都",
        "headlineText": "",
        "text": "東京地方は晴れています。",
    }
    document = reader(jma_url=mirror.url).read(f"https://www.jma.go.jp{path}")
    assert document.url == f"https://www.jma.go.jp{path}"
    assert "東京地方は晴れています。" in document.text and "reportDatetime" not in document.text


def test_a_wikipedia_mirror_is_asked_by_its_api_and_then_for_the_page(new_server):
    mirror = new_server(allowed=False)
    found = {"query": {"pages": {"1": {"title": "サケ", "extract": SALMON}}}}
    mirror.routes["/w/api.php"] = lambda request: found if request.query["titles"] == "鮭" else {}
    mirror.routes["/wiki/鱒"] = page("鱒", "鱒は湖にもすむ。")
    pages, url = reader(wikipedia_url=mirror.url), "https://ja.wikipedia.org/wiki/%E9%AE%AD"

    assert pages.read(url, polite=True) == Document(url, "サケ", SALMON)
    assert "鱒は湖にもすむ。" in pages.read("https://ja.wikipedia.org/wiki/鱒").text
    with pytest.raises(ToolError, match="private"):
        pages.read(f"{mirror.url}/wiki/鱒")
