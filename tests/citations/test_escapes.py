"""Ways in which a false statement could get past the check, or a true one be lost."""

import json

import pytest

from research_agent.citations.check import Checker
from research_agent.citations.claims import Cited
from research_agent.citations.report import verify_report
from research_agent.types import Document

PORTS = """\
稚内港の水揚げ量は4万8200トン、金額は112億円だった。主な魚はホッケである。
紋別港の水揚げ量は7万1500トン、金額は138億円だった。主な魚はホタテである。
留萌港の水揚げ量は9800トン、金額は31億円だった。主な魚はエビである。
どの港も冬は漁を休む[†]。"""
PAGES = {"u": Document("u", "道北の漁業", PORTS)}
FALSE = "留萌港の金額は99億円だった。"


def verified(body):
    return verify_report(f"{body}\n\n## 出典\n[1] https://example.org/ports", lambda _: PAGES["u"])


def judged(texts, *entries):
    checker = Checker(PAGES, lambda *_: json.dumps(entries))
    return checker.check([Cited(text, ("u",)) for text in texts])


@pytest.mark.parametrize(
    "body",
    [f"{FALSE}[1][†]", f"{FALSE}[‡][1]", f"■概要\n{FALSE}[1]", f"{FALSE}[1]\n---", f"### {FALSE}[1]"],
)
def test_a_sentence_that_cites_is_checked_whatever_stands_around_it(body):
    assert [(claim.text, claim.verdict, claim.kind) for claim in verified(body)] == [(FALSE, "unsupported", "fact")]


@pytest.mark.parametrize(("figure", "kind"), [("31億円", "inference"), ("99億円", "fact")])
def test_a_tag_covers_no_figure_that_the_sources_lack(figure, kind):
    assert verified(f"主な魚はエビである。[1] {figure}の港は有望だろう。[†]")[1].kind == kind


def test_a_tag_on_a_page_is_one_of_its_note_marks():
    [claim] = verified("どの港も冬は漁を休む[†]。[1]")
    assert (claim.verdict, claim.checked_by) == ("supported", "copy")


def test_a_tagged_cell_stays_an_inference():
    claims = verified("| 港 | 金額 | 評価 |\n|-|-|-|\n| 留萌港 | 31億円[1] | 小口向き[†] |")
    assert [(claim.verdict, claim.kind) for claim in claims] == [("supported", "fact"), ("uncited", "inference")]


@pytest.mark.parametrize(
    ("fish", "verdict"),
    [("エビ", "supported"), *((fish, "unsupported") for fish in ("カニ", "昆布", "ホタテ", "ホッケ"))],
)
def test_by_words_a_cell_must_be_said_of_its_row(fish, verdict):
    assert verified(f"| 港 | 主な魚 |\n|-|-|\n| 留萌港 | {fish}[1] |")[0].verdict == verdict


def test_a_quote_that_several_sentences_hold_is_the_one_about_the_claim():
    [claim] = judged(["留萌港は9800トンを揚げた。"], {"id": 1, "supported": True, "quote": "港の水揚げ量は"})
    assert claim.quote.startswith("留萌港")


@pytest.mark.parametrize(
    "entries",
    [
        [{"id": 1, "supported": True, "quote": list("港の水は金額")}],
        [{"id": 1, "supported": False, "kind": "inference", "why": "contradicted"}],
        [{"id": "1a", "supported": False}, {"id": "1b", "supported": True, "quote": "留萌港の水揚げ量"}],
    ],
    ids=["scattered letters", "a contradicted inference", "half refused"],
)
def test_a_muddled_ruling_lets_nothing_pass(entries):
    [claim] = judged(["留萌港の市場は深夜にも競りを開く。"], *entries)
    assert (claim.verdict, claim.kind) == ("unsupported", "fact")


def test_a_judge_that_counts_from_one_does_not_uphold_the_next_claim():
    quotes = [None, "留萌港の水揚げ量", None, "1894年に掘られた井戸"]
    entries = [{"id": n, "supported": bool(quote), "quote": quote} for n, quote in enumerate(quotes, 1)]
    claims = judged(["留萌港の金額は31億円だった。", FALSE], *entries)
    assert [claim.verdict for claim in claims] == ["supported", "unsupported"]


@pytest.mark.parametrize(
    ("text", "expression", "verdict"),
    [
        ("二港の金額は計250億円だった。", "11200000000+13800000000", "supported"),
        ("二港の金額は計250億円だった。", "(112+138)*100000000", "supported"),
        ("稚内港の単価は1キロ約232円だった。", "11200000000/48200000", "supported"),
        ("二港の金額は計2500億円だった。", "112000000000+138000000000", "unsupported"),
        ("二港の金額は計2500億円だった。", "(112+138)*1000000000", "unsupported"),
        ("二港の金額は計2500億円だった。", "(11200000000+13800000000)*10", "unsupported"),
        ("二港の金額は平均125億円だった。", "(112+138)*100000000/2", "supported"),
        ("紋別港は稚内港より108トン多い。", "12*9", "unsupported"),
    ],
)
def test_a_sum_rests_on_the_figures_of_the_page_at_their_size(text, expression, verdict):
    ruling = {"kind": "calculation", "quote": ["稚内港の水揚げ量", "紋別港の水揚げ量"], "expression": expression}
    assert judged([text], {"id": 1, "supported": True, **ruling})[0].verdict == verdict


@pytest.mark.parametrize(("amount", "count"), [("31億円[1]", 2), ("31億円", 1)])
def test_a_column_named_like_sources_is_checked_where_the_row_cites_without_it(amount, count):
    assert len(verified(f"| 港 | 金額 | 参考 |\n|-|-|-|\n| 留萌港 | {amount} | 前年は99億円[1] |")) == count
