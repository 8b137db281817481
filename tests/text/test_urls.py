import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.errors import ToolError
from research_agent.text.urls import canonical_url, clean_url, find_urls
from research_agent.web.addresses import is_listed, is_public

PAGE = "https://example.jp/a/130000.json"
WIKI = "https://ja.wikipedia.org/wiki/"


@pytest.mark.parametrize(
    "url",
    [
        PAGE,
        "https://example.jp",
        "https://example.jp/",
        "http://127.0.0.1:8000/a?b=1&c=%E9%AE%AD#top",
        "http://[::1]:8000/a",
        "https://example.jp/search?q=鮭&page=2",
        "https://web.archive.org/web/2020/https://example.jp/a",
        f"{WIKI}北海道",
        f"{WIKI}火星_(惑星)",
        f"{WIKI}北海道の歴史",
        f"{WIKI}時をかける少女",
        f"{WIKI}2024年",
        f"{WIKI}JR北海道",
        f"{WIKI}はやぶさ",
        f"{WIKI}ゴッホ・ミュージアム",
    ],
)
@pytest.mark.parametrize(
    "prose",
    [
        "{}",
        '"{}"',
        "'{}'",
        "`{}`",
        "<{}>",
        "「{}」を読んで",
        "[記事]({})を見て",
        "（{}）",
        "**{}**",
        "{}を取得",
        "{}を読んで東京の天気を教えて",
        "{}の内容をresult.txtに保存",
        "{}について教えて",
        "{}から名産品を調べて",
        "次は{}。それから",
        "{}、",
        "{}（公式）",
        "See {}, then stop.",
        "(see {}).",
    ],
)
def test_a_url_is_found_whole_in_prose(url, prose):
    assert find_urls(prose.format(url)) == [url]
    assert clean_url(prose.format(url)) == url


def test_several_urls_come_in_order_and_once():
    text = f"{PAGE}と{WIKI}鮭と{WIKI}鱒を比べて。[{PAGE}]({PAGE}) https://a.jp/1,https://a.jp/2"
    assert find_urls(text) == [PAGE, f"{WIKI}鮭", f"{WIKI}鱒", "https://a.jp/1", "https://a.jp/2"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("example.jp/a", "https://example.jp/a"),
        ("ｈｔｔｐｓ：／／ｅｘａｍｐｌｅ．ｊｐ／ａ", "https://example.jp/a"),
        (f'{{"url": "{PAGE}"}}', PAGE),
        (f"{WIKI}Apple_Inc.", f"{WIKI}Apple_Inc."),
        ("https://日本語.jp/を読んで", "https://日本語.jp/"),
        ("https://example.jp/資料（案）.pdf", "https://example.jp/資料（案）.pdf"),
        ("https://example.jp/report2024の概要.pdf", "https://example.jp/report2024の概要.pdf"),
        ("https://example.jp/annual report.pdf", "https://example.jp/annual%20report.pdf"),
        ("https://example.jp/?ids=1|2", "https://example.jp/?ids=1|2"),
        (f"{PAGE} を取得", PAGE),
        (f"{PAGE} and save to a.txt", PAGE),
    ],
)
def test_an_argument_is_understood(typed, meant):
    assert clean_url(typed) == meant


@pytest.mark.parametrize(
    "typed", ["", "鮭", "notes.txt", "file:///tmp/a", f"ftp://a.jp/?u={PAGE}", "https://", "http://a.jp:99999/"]
)
def test_what_is_no_web_address_is_refused(typed):
    with pytest.raises(ToolError):
        clean_url(typed)


def test_spellings_of_one_address_are_equal():
    assert (
        canonical_url("HTTPS://Example.JP:443/%e9%ae%ad?utm_source=x&a=1&fbclid=y#top") == "https://example.jp/鮭?a=1"
    )
    assert canonical_url("http://example.jp") == canonical_url("http://example.jp:80/")


@pytest.mark.parametrize(("one", "other"), [("a%2Fb", "a/b"), ("%8D%F8", "%8D%F9"), ("?a=1", "?a=2"), ("A", "a")])
def test_different_pages_stay_apart(one, other):
    assert canonical_url(f"https://a.jp/{one}") != canonical_url(f"https://a.jp/{other}")


@given(st.lists(st.sampled_from([*"/?#%&=()[]'.:@ を鮭の（）a1\ud800\x00", "https://", "a.jp", "%E9"])).map("".join))
def test_any_text_gives_urls_from_that_text(text):
    assert all(url in text for url in find_urls(text))
    canonical_url(text)
    with contextlib.suppress(ToolError):
        assert clean_url(text).startswith("https://")


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "169.254.0.9",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "::",
        "fd00::1",
        "fe80::1%1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
        "::10.0.0.1",
    ],
)
def test_private_addresses_are_known_in_every_notation(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:4700::1", "64:ff9b::5db8:d822"])
def test_public_addresses_pass(address):
    assert is_public(address)


def test_an_allowed_host_may_be_written_several_ways():
    for entry in ("wiki.lan", "WIKI.lan:8080", "http://wiki.lan:8080/"):
        assert is_listed("http://wiki.lan:8080/a", [entry])
    assert is_listed("http://[::1]:8080/", ["::1"]) and is_listed("http://[::1]:8080/", ["[::1]:8080"])
    assert not is_listed("http://wiki.lan:8080/a", ["wiki.lan:80", "lan", "wiki.lan:x", "*"])
