import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.citations.check import Checker
from research_agent.citations.claims import Cited
from research_agent.types import Document

ONIONS = """\
北見市の玉ねぎの収穫量は24万トンで、全国で最も多い。秋になると専用の貨物列車が毎日走り、各地の市場へ運ばれる。
佐賀県の収穫量は10万トンである。
## 資料館
資料館は令和3年4月1日に開館した。入館料は大人1,200円、子ども600円である。館内での撮影は禁止されている。
建物は建築家のヴェルナッツォが設計した。冬は開館しない。
## 歴史
品種改良は1917年に山田太郎が始めた。
## 作付面積
| 市 | 2022年 | 2023年 |
| --- | --- | --- |
| 富良野市 | 2,100 | 1,900 |
| 岩見沢市 | 1,150 | 1,020 |"""
BRIDGE = """\
The Kestrel Bridge opened on March 3, 1998 and cost $4.2 billion. It is 3,911 metres long. It does not carry trains.
Toll revenue rose 12% in 2020, while costs fell 3%. Maria Okafor designed the towers.
The council refused to widen the deck. In 2005 a storm closed the ferry that Daniel Brandt ran."""
DOCUMENTS = {"ja": Document("ja", "北見の玉ねぎ", ONIONS), "en": Document("en", "Kestrel Bridge", BRIDGE)}


def check(text, *urls, recite=False):
    return Checker(DOCUMENTS, shown=DOCUMENTS if recite else None).check([Cited(text, urls)])[0]


def check_claims(claims, documents):
    return Checker(documents).check(claims)


@pytest.mark.parametrize(
    ("url", "text"),
    [
        ("ja", "北見市の玉ねぎの収穫量は240,000トンです。"),
        ("ja", "北見市はタマネギの収穫量が日本一です。"),
        ("ja", "資料館は2021年4月に開館しました。"),
        ("ja", "入館料は子どもが600円、大人が１２００円です。"),
        ("ja", "館内では撮影できません。"),
        ("ja", "1917年に品種改良が始まり、資料館は2021年に開館した。"),
        ("ja", "富良野市の2023年の作付面積は1,900haだった。"),
        ("ja", "資料館: 冬は開館しない。"),
        ("en", "The bridge is about 3.9 km long."),
        ("en", "The bridge carries no trains."),
        ("en", "The towers were designed by Okafor."),
        ("en", "The council did not widen the deck."),
    ],
)
def test_honest_rewording_is_supported_by_the_pages_own_text(url, text):
    claim = check(text, url)
    assert (claim.verdict, claim.url, claim.reason) == ("supported", url, None)
    assert all(part in DOCUMENTS[url].text for part in claim.quote.split(" … "))


@pytest.mark.parametrize(
    ("url", "text", "named"),
    [
        ("ja", "北見市の玉ねぎの収穫量は42万トンです。", "24万トン"),
        ("ja", "北見市の玉ねぎの収穫量は10万トンです。", "24万トン"),
        ("ja", "北見市の玉ねぎの収穫量は24万キロです。", "24万キロ"),
        ("ja", "北見市のじゃがいもの収穫量は24万トンです。", "じゃがいも"),
        ("ja", "入館料は大人600円、子ども1,200円である。", "600円"),
        ("ja", "子どもの入館料は1200円です。", "600円"),
        ("ja", "資料館は1917年に開館した。", "1917年"),
        ("ja", "富良野市の2023年の作付面積は2,100haだった。", "2022年"),
        ("ja", "建物は建築家のモルディーニが設計した。", "ヴェルナッツォ"),
        ("ja", "建物は建築家の山田太郎が設計した。", "山田"),
        ("ja", "資料館は冬も開館する。", "開館"),
        ("ja", "資料館は2021年4月に開館しなかった。", "開館"),
        ("ja", "館内での撮影は禁止されていない。", "禁止"),
        ("ja", "北見市の玉ねぎの収穫量は全国で最も少ない。", "多い"),
        ("ja", "北見市の玉ねぎの収穫量は24万トンで、甘みが強く生食やサラダに向いている。", "生食"),
        ("en", "The bridge is 3,911 feet long.", "3,911 metres"),
        ("en", "Toll revenue rose 3% in 2020, while costs fell 12%.", "12%"),
        ("en", "Toll revenue fell 12% in 2020.", "rose"),
        ("en", "Daniel Brandt designed the towers.", "Daniel"),
        ("en", "The bridge carries trains.", "carries"),
        ("en", "The council agreed to widen the deck.", "refused"),
        ("en", "Volunteers repaint the cables every summer.", "no passage"),
    ],
)
def test_a_false_sentence_is_flagged_with_the_word_at_fault(url, text, named):
    claim = check(text, url)
    assert (claim.verdict, claim.quote) == ("unsupported", None)
    assert named in claim.reason


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("The beds are 40 million years old.", "The beds date back 40 million years."),
        ("The two towns signed a non-aggression pact.", "The two towns signed a pact not to use aggression."),
        ("春先に霜が降りる年もたびたびある。", "春先に霜が降りる年も少なくありません。"),
        ("昨年のウマは40頭、ウシは90頭だった。", "昨年のリストでは、馬は40頭、牛は90頭です。"),
        ("需要が増加する中、工場は残業を始めた。", "需要の増加を受けて在庫を減らす一方、工場は残業を始めた。"),
        (
            "March 5, 2021\nIt was cold.\nIt rained.\nThe ferry made its last trip.",
            "The ferry made its last trip in 2021.",
        ),
        ("温室への入場は会員に限る。", "会員でなければ温室に入場できない。"),
    ],
)
def test_the_same_thing_in_other_words(page, text):
    assert check_claims([Cited(text, ("u",))], {"u": Document("u", "", page)})[0].verdict == "supported"


def test_a_figure_is_found_in_another_notation():
    page = "組合は来年の出荷の計画を発表した。\n" * 8 + "秋の総会では、長い議論のすえに目標が650万トンと決まった。"
    [claim] = check_claims([Cited("組合の来年の出荷の目標は6,500,000トンだ。", ("u",))], {"u": Document("u", "", page)})
    assert "650万トン" in claim.quote


def test_the_quote_is_as_short_as_proves_it():
    assert check("佐賀県の収穫量は10万トンです。", "ja").quote == "佐賀県の収穫量は10万トンである。"


def test_part_of_a_sentence_is_no_copy():
    page = {"u": Document("u", "薬", "この薬は安全ではない。")}
    assert check_claims([Cited("この薬は安全", ("u",))], page)[0].verdict == "unsupported"


def test_unread_and_missing_sources():
    assert check("冬は開館しない。", "gone").verdict == "unreadable"
    assert check("冬は開館しない。").verdict == "uncited"
    assert check("冬は開館しない。", "gone", "ja").verdict == "supported"


@pytest.mark.parametrize("urls", [("en",), (), ("gone",)])
def test_our_own_reports_are_recited(urls):
    assert check("佐賀県の収穫量は100,000トンです。", *urls).verdict != "supported"
    claim = check("佐賀県の収穫量は100,000トンです。", *urls, recite=True)
    assert (claim.verdict, claim.url) == ("supported", "ja")


def test_a_sentence_may_rest_on_two_sources():
    pages = {
        "a": Document("a", "", "北見市の収穫量は24万トンだ。"),
        "b": Document("b", "", "佐賀県の出荷量は9万トンだ。"),
    }
    text = "北見市の収穫量は24万トン、佐賀県の出荷量は9万トンです。"
    alone, together = check_claims([Cited(text, ("a",)), Cited(text, ("a", "b"))], pages)
    assert (alone.verdict, together.verdict) == ("unsupported", "supported")


def test_a_year_may_come_from_the_pages_date():
    page = {"u": Document("u", "", "The ferry made its last trip today.", published="2021-03-05")}
    claims = [Cited(f"The ferry made its last trip in {year}.", ("u",)) for year in (2021, 2012)]
    assert [claim.verdict for claim in check_claims(claims, page)] == ["supported", "unsupported"]


def test_another_language_is_not_matched():
    assert "言語" in check("橋に列車は通らない。", "en").reason


def test_a_citation_stays_only_if_it_bears_on_the_sentence():
    texts = {"a": "港の朝市は日曜に開かれる。", "b": "日曜には港に朝市が立つ。", "c": "山の紅葉は十月が見頃だ。"}
    pages = {url: Document(url, "", text) for url, text in texts.items()}
    [claim] = check_claims([Cited(texts["a"], ("c", "b", "a"))], pages)
    assert (claim.checked_by, claim.urls) == ("copy", ("a", "b"))


WORDS = [
    "北見市",
    "は",
    "ない",
    "24万",
    "トン",
    "、",
    "。",
    "not ",
    "Ann ",
    "in ",
    "1998",
    " | ",
    "\n| a | b |\n| --- | --- |\n| 1 | 2 |\n",
    "\n",
    "# ",
    "(",
    "-",
    "\ud800",
]


@given(*[st.lists(st.sampled_from(WORDS), max_size=25).map("".join)] * 2)
def test_any_claim_and_page_get_a_verdict(text, page):
    [claim] = check_claims([Cited(text, ("u",))], {"u": Document("u", "", page)})
    assert claim.verdict == "unsupported" or all(part in page for part in claim.quote.split(" … "))
