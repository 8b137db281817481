import json
from pathlib import Path

import pytest
from scripted import action, answer

ONIONS = "北見市の玉ねぎの収穫量は24万トンで、全国で最も多い。秋になると専用の貨物列車が毎日走る。"


def report(text, encoding="utf-8"):
    Path("report.md").write_bytes(text.encode(encoding))
    return "report.md"


@pytest.fixture
def page(web):
    return web.publish("北見の玉ねぎ", ONIONS)


def test_a_false_sentence_shows_in_the_table_and_the_exit_status(cli, page):
    body = "収穫量は240,000トンです。[1]\n\n収穫量は42万トンです。[1]\n\n私は好きです。"
    outcome = cli("verify", report(f"# 玉ねぎ\n\n{body}\n\n## 出典\n[1] 北見 {page}"), "--no-model")
    assert outcome.code == 3
    assert "「42万トン」ではなく「24万トン」" in outcome.out
    assert "全3文 (裏付けあり 1, 裏付けなし 1, 出典なし 1)\n確認: 語句の一致のみ 2" in outcome.out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp932", "utf-16"])
def test_a_true_report_passes_however_it_was_saved(cli, page, encoding):
    outcome = cli(
        "verify", report(f"秋には貨物列車が毎日走ります。[1]\r\n\r\n出典\r\n[1] {page}\r\n", encoding), "--json"
    )
    [claim] = outcome.json["claims"]
    assert (outcome.code, claim["verdict"], claim["url"]) == (0, "supported", page)
    assert claim["quote"] == "秋になると専用の貨物列車が毎日走る。"


def test_local_documents(cli, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "玉ねぎ メモ.txt").write_text(ONIONS, "utf-8")
    path = report("収穫量は24万トンです。[1]\n\n## 出典\n[1] 玉ねぎ メモ.txt")
    unread = cli("verify", path, "--json")
    assert (unread.code, unread.json["claims"][0]["verdict"]) == (3, "unreadable")
    assert cli("verify", path, "--docs", tmp_path / "notes").code == 0


def test_a_model_judges_a_sentence_in_another_language(cli, page, model):
    model.will_reply(json.dumps([{"id": 1, "supported": True, "quote": "北見市の玉ねぎの収穫量は24万トン"}]))
    path = report(f"Kitami harvests 240,000 tonnes of onions ([Farm news, 2024]({page})).")
    assert cli("verify", path, "--no-model").code == 3
    assert model.prompts == []
    outcome = cli("verify", path)
    assert (outcome.code, len(model.prompts)) == (0, 1)
    assert "Sentences: 1 (supported 1)" in outcome.out


def test_a_report_without_citations_says_that_nothing_was_checked(cli):
    outcome = cli("verify", report("Onions are sweet."))
    assert outcome.code == 3
    assert "Nothing was checked" in outcome.err


def test_a_verification_is_one_run_with_its_cost(cli, page, model):
    model.will_reply("I cannot say.")
    outcome = cli("verify", report(f"収穫量は24万トンです。<{page}>"), "--json")
    [run] = cli("runs", "list", "--json").json
    shown = cli("runs", "show", run["run_id"], "--json").json
    assert (shown["status"], shown["usage"]["model_calls"], shown["claims"]) == ("done", 1, outcome.json["claims"])
    assert "only matched by words" in outcome.err


def test_the_verdicts_are_saved_as_a_page_that_can_be_undone(cli, page):
    path = report(f"# 玉ねぎ\n\n収穫量は42万トンです。[1] 秋には貨物列車が毎日走ります。[1]\n\n[1] {page}")
    assert cli("verify", path, "-o", "checked.html").code == 3
    saved = Path("outputs/checked.html").read_text("utf-8")
    for part in ("<h1>玉ねぎ</h1>", "【未確認】収穫量は42万トンです。", "ではなく「24万トン」", "専用の貨物列車"):
        assert part in saved
    cli("runs", "undo", cli("runs", "list", "--json").json[0]["run_id"])
    assert not Path("outputs/checked.html").exists()


def test_a_report_with_no_title_is_saved_under_its_own_name(cli, page):
    Path("産地の比較.md").write_text(f"## 収穫\n\n収穫量は24万トンです。[1]\n\n[1] {page}", "utf-8")
    cli("verify", "産地の比較.md", "-o", "checked.html")
    assert "<h1>産地の比較</h1>" in Path("outputs/checked.html").read_text("utf-8")


@pytest.mark.parametrize("name", ["checked.md", "../checked.html"])
def test_a_wrong_destination_is_refused_first(cli, name):
    assert cli("verify", report("Onions are sweet."), "-o", name).code == 2


@pytest.mark.parametrize("name", ["a.docx", "a.pdf", "a.json"])
def test_a_broken_file_is_named(cli, name):
    Path(name).write_bytes(b"broken")
    outcome = cli("verify", name)
    assert outcome.code == 1
    assert f"Cannot read {name}" in outcome.err


def test_a_missing_report(cli):
    outcome = cli("verify", "none.md", "--json")
    assert (outcome.code, outcome.json["status"]) == (2, "failed")


def test_text_that_the_agent_writes_itself_is_judged(cli, page, model):
    veto = json.dumps([{"id": 1, "supported": False}])
    model.will_reply(action("requests_get", url=page), answer(f"秋には貨物列車が毎日走ります（{page}）。"), veto)
    [claim] = cli("run", f"{page} を読んで教えて", "--json").json["claims"]
    assert (claim["verdict"], claim["checked_by"]) == ("unsupported", "model")
