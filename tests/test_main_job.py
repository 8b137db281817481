"""The tasks that the product exists for."""

import re
from pathlib import Path

import pytest
from jma_site import JmaSite
from loopback import page
from scripted import action, answer

TASK = "北海道の名産品を調べてresult.txtに保存"
MELON = "夕張メロンは北海道の名産品で、果肉が赤い。"
SCALLOP = "ホタテは北海道の名産品で、オホーツク海でとれる。"


@pytest.fixture(params=["off", "on"], ids=["hosted", "local"])
def model(model, request, monkeypatch):
    monkeypatch.setenv("RESEARCH_AGENT_CONSTRAIN", request.param)
    return model


@pytest.fixture
def urls(web):
    return [
        web.publish("北海道の名産品 果物", page("果物", MELON)),
        web.publish("北海道の名産品 海", page("海", SCALLOP)),
    ]


def saved(name="result.txt"):
    return Path("outputs", name).read_text("utf-8")


def test_the_report_is_saved_by_code_and_needs_no_closing_call(cli, model, urls):
    model.will_reply(action("research", question="北海道の名産品", file_path="result.txt", finish=True), f"{MELON}[1]")

    outcome = cli("run", TASK, "--json")

    assert outcome.code == 0 and MELON in saved() and urls[0] in saved()
    assert outcome.json["files"] == ["outputs/result.txt"] and outcome.json["usage"]["model_calls"] == 2
    assert "> research(" in outcome.err and "1文中 1文に裏付けあり" in outcome.err


def test_a_task_that_asks_for_more_goes_on_after_the_report(cli, model, urls):
    model.will_reply(action("research", question="北海道の名産品"), f"{MELON}[1]", answer("Yubari melon"))

    assert cli("run", "北海道の名産品を調べて英語に翻訳して").out == "Yubari melon\n"


def test_the_agents_own_citations_are_checked_too(cli, model, urls):
    unread = "http://127.0.0.1:9/never"
    text = f"{MELON}({urls[0]})\n\n夕張メロンは年に900万個とれる。({urls[0]})\n\n毛ガニも有名だ。({unread})"
    model.will_reply(
        action("requests_get", url=urls[0]), action("write_file", file_path="result.txt", text=text), answer()
    )

    outcome = cli("run", TASK, "--json")

    assert [claim["verdict"] for claim in outcome.json["claims"]] == ["supported", "unsupported", "unreadable"]
    assert f"未確認: 毛ガニも有名だ。 {unread}" in outcome.err


def test_a_long_page_comes_relevant_part_first_with_a_way_to_read_on(cli, model, web):
    filler = [f"第{n}節では、道内の道路と鉄道の整備の歩みを年代順に振り返る。" * 5 for n in range(80)]
    url = web.publish("長い頁", page("長い頁", *filler, MELON))
    model.will_reply(action("requests_get", url=url), answer())

    cli("run", "夕張メロンの果肉の色を教えて", "--tools", "web")

    seen = model.requests[1]["messages"][-1]["content"]
    assert MELON in seen and "part=2" in seen and len(seen) < 5000


def test_a_random_number_reaches_its_file(cli, model):
    def write_it(prompt):
        return action("write_file", file_path="random.txt", text=re.findall(r"Observation: (\d+)", prompt)[-1])

    model.will_reply(action("Random", min_number=10), write_it, answer())

    outcome = cli("run", "10以上のランダムな数字を生成してrandom.txtに保存してください。", "--tools", "random,files")

    assert outcome.code == 0 and 10 <= int(saved("random.txt")) <= 100000


def test_an_unknown_bundle_names_the_known_ones(cli, model):
    outcome = cli("run", "こんにちは", "--tools", "serch")

    assert outcome.code == 2 and "'search'" in outcome.err and "pantry" in outcome.err and not model.requests


def test_without_a_model_the_best_passages_are_saved_with_their_sources(cli, web, urls):
    outcome = cli("run", TASK)

    assert outcome.code == 0 and "モデルなし" in outcome.err and web.queries == ["北海道の名産品"]
    assert all(text in saved() for text in (MELON, SCALLOP, *urls)) and "サイトメニュー" not in saved()


def test_without_a_model_a_url_is_read(cli, urls):
    assert MELON in cli("run", f"{urls[0]} を読んで").out


def test_without_a_model_the_weather_is_told(cli, new_server, monkeypatch):
    JmaSite(new_server(allowed=False), monkeypatch)
    overview = "https://www.jma.go.jp/bosai/forecast/data/overview_forecast/130000.json"

    assert "晴れ時々くもり" in cli("run", "札幌の明日の天気").out
    assert "高気圧" in cli("run", f"{overview} を読んで東京の天気を教えて", "--tools", "web").out
    assert len(cli("run", "札幌と大阪の天気", "--json").json["sources"]) == 2
    assert cli("run", "府中市の天気").code == cli("run", "明日の天気").code == 2
    assert cli("run", "札幌の天気を調べて俳句にして").code == 2 and cli("run", "札幌の天気をお願い").code == 0

    assert cli("run", "現在の札幌の天気をtenki.txtに保存").code == 0
    Path("outputs/tenki.txt").write_text("昨日の分", "utf-8")
    assert cli("run", "札幌の天気をtenki.txtに追記して").code == 0
    assert saved("tenki.txt").startswith("昨日の分\n\n")
    assert "気象庁" in saved("tenki.txt")


def test_finding_nothing_leaves_the_earlier_file(cli, web):
    Path("outputs").mkdir()
    Path("outputs/result.txt").write_text("前の結果", "utf-8")

    outcome = cli("run", TASK, "--json")

    assert (outcome.code, outcome.json["files"], saved()) == (3, [], "前の結果")


def test_a_task_that_needs_a_model_says_how_to_set_one_up(cli):
    outcome = cli("run", "10以上のランダムな数字を生成してrandom.txtに保存")

    assert outcome.code == 2 and "OPENAI_API_KEY" in outcome.err


def test_a_forecast_that_the_model_retells_comes_with_jmas_own_values(cli, model, new_server, monkeypatch):
    JmaSite(new_server(allowed=False), monkeypatch)
    model.will_reply(action("weather", place="札幌"), answer("最高気温は99℃です。"))

    outcome = cli("run", "札幌の天気は？")

    assert "最高13°C" in outcome.out and "出典：気象庁" in outcome.out


def test_a_model_is_not_pressed_for_a_file_when_nothing_was_found(cli, model, web):
    model.will_reply(action("research", question="北海道の名産品", file_path="result.txt"), answer("見つかりません。"))

    outcome = cli("run", TASK, "--json")

    assert (outcome.code, outcome.json["status"], len(model.requests)) == (3, "partial", 2)
    assert "保存されていません" in outcome.json["answer"]


def test_a_page_is_summarised_in_the_language_of_the_task(cli, new_server):
    site = new_server()
    site.routes["/a"] = page("Salmon", "Salmon swim up the rivers of Hokkaido in autumn.")

    assert "出典" in cli("run", f"{site.url}/a を要約して").out
    assert "Sources" in cli("run", f"{site.url}/a").out


def test_the_weather_bundle_alone_never_searches(cli, web):
    assert cli("run", "北海道の名産品", "--tools", "weather").code == 2 and not web.queries
