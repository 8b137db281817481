"""Reports from the real command line, against loopback services and real files."""

from pathlib import Path

import pytest
from loopback import Response

QUESTION = "北見市の玉ねぎの収穫量は？"
FACT = "北見市の玉ねぎの収穫量は24万トンで、全国で最も多い。"


def test_a_report_marks_what_its_page_does_not_say(cli, model, web):
    url = web.publish("北見の玉ねぎ", Response(f"<html><body><article><p>{FACT}</p></article></body></html>"))
    model.will_reply("北見市の玉ねぎの収穫量は240,000トンです。[1]\n\n輸出先の首位は台湾です。[7]")

    outcome = cli("research", QUESTION, "--depth", "quick")

    assert outcome.code == 0 and len(model.requests) == 1
    assert "240,000トンです。[1]" in outcome.out and "【未確認】輸出先" in outcome.out and url in outcome.out


@pytest.mark.parametrize("name", ["report.txt", "report.md"])
def test_verify_upholds_a_briefing_on_local_files(cli, name):
    Path("docs").mkdir()
    Path("docs/農業 メモ.md").write_text(f"# 北見の農業\n\n## 玉ねぎ\n\n{FACT}[4]\n", "utf-8")
    Path("docs/壊れた.pdf").write_bytes(b"%PDF-1.4 cut off")
    assert cli("research", QUESTION, "--docs", "docs", "-o", name).code == 0

    outcome = cli("verify", name, "--json")

    assert [(claim["text"], claim["verdict"]) for claim in outcome.json["claims"]] == [(FACT, "supported")]


def test_a_question_may_name_the_file_for_its_report(cli, web):
    web.publish("北見の玉ねぎ", Response(f"<html><body><article><p>{FACT}</p></article></body></html>"))

    outcome = cli("research", "北見市の玉ねぎを調べてtama.txtに保存", "--json")

    assert (outcome.json["files"], web.queries) == (["outputs/tama.txt"], ["北見市の玉ねぎ"])
