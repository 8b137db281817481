"""Reports from the real command line, against loopback services and real files."""

import json
from pathlib import Path

import pytest
from loopback import Response
from scripted import action

from research_agent.reports.options import report_request
from research_agent.types import SearchScope

QUESTION = "北見市の玉ねぎの収穫量は？"
FACT = "北見市の玉ねぎの収穫量は24万トンで、全国で最も多い。"


def test_a_report_marks_what_its_page_does_not_say(cli, model, web):
    url = web.publish("北見の玉ねぎ", page(FACT))
    model.will_reply("北見市の玉ねぎの収穫量は240,000トンです。[1]\n\n輸出先の首位は台湾です。[7]")

    outcome = cli("research", QUESTION, "--depth", "quick")

    assert outcome.code == 0
    assert len(model.requests) == 1
    assert "240,000トンです。[1]" in outcome.out
    assert "【未確認】輸出先" in outcome.out
    assert url in outcome.out


@pytest.mark.parametrize("name", ["report.txt", "report.md"])
def test_verify_upholds_a_briefing_on_local_files(cli, name):
    Path("docs").mkdir()
    Path("docs/農業 メモ.md").write_text(f"# 北見の農業\n\n## 玉ねぎ\n\n{FACT}[4]\n", "utf-8")
    Path("docs/壊れた.pdf").write_bytes(b"%PDF-1.4 cut off")
    assert cli("research", QUESTION, "--docs", "docs", "-o", name).code == 0

    outcome = cli("verify", name, "--json")

    assert [(claim["text"], claim["verdict"]) for claim in outcome.json["claims"]] == [(FACT, "supported")]


def test_a_question_may_name_the_file_for_its_report(cli, web):
    web.publish("北見の玉ねぎ", page(FACT))

    outcome = cli("research", "北見市の玉ねぎを調べてtama.txtに保存", "--json")

    assert (outcome.json["files"], web.queries) == (["outputs/tama.txt"], ["北見市の玉ねぎ"])


def page(text):
    return Response(f"<html><body><article><p>{text}</p></article></body></html>")


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        (["--since", "2025-02-30"], "not a date"),
        (["--since", "last year"], "not a date"),
        (["--site", "the ministry"], "not a site"),
        (["--language", "fr"], "ja or en"),
        (["--length", "0"], "20 to"),
        (["--outline", "plain.md"], "no headings"),
        (["--outline", "missing.md"], "missing.md"),
    ],
)
def test_a_wrong_option_is_refused_before_any_search(cli, web, flags, says):
    Path("plain.md").write_text("背景\n課題\n", "utf-8")

    outcome = cli("research", QUESTION, *flags)

    assert (outcome.code, web.queries) == (2, [])
    assert says in outcome.err


@pytest.mark.parametrize("since", ["2025-06-01", "2025/6/1", "２０２５年６月", "20250601", "2025.06"])
def test_options_as_people_type_them(since):
    request = report_request(
        "q", since=since, sites=["HTTPS://Www.Maff.go.jp/j/", "*.ac.jp, ｌｇ.jp"], language="EN-us"
    )

    assert request.scope == SearchScope(("www.maff.go.jp", "ac.jp", "lg.jp"), (), "2025-06-01")
    assert request.language == "en"


def test_a_saved_plan_can_be_edited_and_steer_the_report(cli, model, web):
    web.publish("北見の玉ねぎ", page(FACT))
    model.will_reply("[]", "# 北見の玉ねぎ\n## 規模\n量を述べる。\n## 輸送")
    assert cli("research", QUESTION, "--plan-only", "-o", "plan.md").code == 0
    edited = Path("outputs/plan.md").read_text("utf-8").replace("## 輸送", "")
    Path("plan.md").write_text(edited, "cp932")
    model.will_reply("[]", f"{FACT}[1]", "")

    assert cli("research", QUESTION, "--outline", "plan.md", "-o", "r.md").code == 0

    assert Path("outputs/r.md").read_text("utf-8").startswith(f"# 北見の玉ねぎ\n\n## 規模\n\n{FACT}")


def test_the_agents_tool_takes_the_same_options(cli, model, web):
    web.publish("北見の玉ねぎ", page(FACT))
    model.will_reply(action("research", question=QUESTION, length=333, reader="役員", finish=True), f"{FACT}[1]")

    assert cli("run", "玉ねぎを調べて").code == 0

    assert "333 characters" in str(model.requests[1])
    assert "役員" in str(model.requests[1])


def test_a_total_over_a_table_comes_from_sql_and_is_cited_with_its_query(cli, model):
    Path("docs").mkdir()
    Path("docs/出荷.csv").write_text("農場,出荷量\n" + "".join(f"第{n}農場,{n}\n" for n in range(1, 3001)), "utf-8")
    sql = 'SELECT sum("出荷量") AS "出荷量の合計" FROM t1'
    model.will_reply("[]", '["SELECT weight FROM t1"]', json.dumps([sql]), "出荷量の合計は4501500である。[1]")

    outcome = cli("research", "出荷量の合計は？", "--docs", "docs", "--json")

    assert "no such column" in str(model.requests[2])
    assert [claim["verdict"] for claim in outcome.json["claims"]] == ["supported"]
    assert sql in outcome.json["answer"]
