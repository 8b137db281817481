import contextlib
import time

import pytest
from loopback import Response

from research_agent.errors import ToolError
from research_agent.settings import load_settings
from research_agent.storage import Database
from research_agent.web import cache, next_pages
from research_agent.web.fetch import Fetcher
from research_agent.web.pages import PageReader


def part(text, following="", title="鮭の一生"):
    head = f'<title>{title}</title><meta name="date" content="2024-04-01">'
    link = f'<nav><a rel="next" href="{following}">次へ</a></nav>' if following else ""
    return Response(f"<html><head>{head}</head><body><h1>鮭の一生</h1><p>{text}</p>{link}", kind="text/html")


def read(url, **options):
    settings = load_settings()
    return PageReader(settings, Fetcher(settings)).read(url, **options)


@pytest.fixture
def site(new_server):
    return new_server()


@pytest.mark.parametrize(
    "paths",
    [("/a.html", "/a_2.html", "/a_3.html"), ("/a/", "/a/2/", "/a/3/"), ("/7/index.html", "/7/2.html", "/7/3.html")],
)
def test_an_article_is_read_to_its_last_page(site, paths):
    site.routes[paths[0]] = part("川で生まれる。", paths[1])
    site.routes[paths[1]] = part("海で育つ。", paths[2], "鮭の一生（2/3ページ）")
    site.routes[paths[2]] = part("川へ帰る。")
    assert read(site.url + paths[0]).text == "# 鮭の一生\n川で生まれる。\n海で育つ。\n川へ帰る。"


def test_the_page_number_may_be_in_the_query(site):
    site.routes["/a"] = lambda request: (
        part("海で育つ。") if "page" in request.query else part("川で生まれる。", "?id=5&page=2")
    )
    assert read(f"{site.url}/a?id=5").text.endswith("川で生まれる。\n海で育つ。")


@pytest.mark.parametrize(("following", "title"), [("/posts/konbu", "鮭の一生"), ("/posts/2", "昆布の一生")])
def test_the_next_article_is_not_the_next_page(site, following, title):
    site.routes["/posts/1"], site.routes[following] = part("川で生まれる。", following), part("夏に採る。", title=title)
    assert read(f"{site.url}/posts/1").text == "# 鮭の一生\n川で生まれる。"


def test_a_next_page_that_is_barred_is_named_and_never_asked_for(site):
    def allow(address):
        if address.endswith("/2"):
            raise ToolError("Barred.")

    site.routes["/a"], site.routes["/a/2"] = part("川で生まれる。", "/a/2"), part("海で育つ。")
    assert f"{site.url}/a/2" in read(f"{site.url}/a", allow=allow).notes[0]
    assert [request.path for request in site.requests] == ["/a"]
    assert read(f"{site.url}/a").text.endswith("海で育つ。")


def test_past_the_limit_the_rest_is_named(site, monkeypatch):
    monkeypatch.setattr(next_pages, "MAX_PAGES", 1)
    site.routes["/a"] = part("川で生まれる。", "/a/2")
    assert read(f"{site.url}/a").notes == (f"It goes on at {site.url}/a/2, which was not read.",)


def test_a_cached_page_keeps_its_date(site):
    site.routes["/a"] = part("川で生まれる。")
    assert [read(f"{site.url}/a").published for _ in range(2)] == ["2024-04-01"] * 2
    assert len(site.requests) == 1


def test_a_cache_of_the_first_format_is_emptied_and_used():
    settings = load_settings()
    path = settings.home / "cache" / "pages.sqlite"
    with contextlib.closing(Database(path, cache._MIGRATIONS[:1])) as old:
        old.query("INSERT INTO pages VALUES ('k', 0, ?, 1, ?)", time.time() + 99, b'["u", "t", "old", [], []]')
    assert cache.PageCache(settings).get("k") is None
    with contextlib.closing(Database(path, cache._MIGRATIONS)) as new:
        assert new.query("SELECT * FROM pages") == []
