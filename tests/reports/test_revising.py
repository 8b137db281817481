"""`revise` from the real command line: kept evidence, searches, undo, and what the user did by hand."""

import json
import re
import sqlite3
import zipfile
from pathlib import Path

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st
from loopback import Response
from scripted import action, answer

from research_agent import ResearchAgent
from research_agent.reports.render import render_file
from research_agent.reports.render.word_styles import element
from research_agent.reports.report import Block, Report, Sentence
from research_agent.reports.revising.edition import read_edition
from research_agent.reports.revising.readback import read_back
from research_agent.types import Claim, Source

HARVEST = "北見市の玉ねぎの収穫量は24万トンで、全国で最も多い。"
TRAIN = "秋になると専用の貨物列車が毎日走り、各地の市場へ運ばれる。"
STORAGE = "収穫した玉ねぎは低温の倉庫で翌年の春まで貯蔵される。"
PRICE = "東京の市場での玉ねぎの卸値は1キロ120円だった。"
FIRST = f"# 北見の玉ねぎ\n\n{HARVEST}[1]\n\n## 輸送\n\n{TRAIN}[1]"
LONGER = f"{FIRST}\n\n## 貯蔵\n\n{STORAGE}[1]"
NOTE = "来週の会議で田中さんに確認する。"


def article(*paragraphs):
    return Response(f"<html><body><article>{''.join(f'<p>{each}</p>' for each in paragraphs)}</article></body></html>")


@pytest.fixture
def saved(cli, model, web):
    """Saves the first report, after which the model answers each request to revise with the next of `revisions`."""

    def save(name, *revisions, first=FIRST, flags=()):
        web.publish("北見の玉ねぎ", article(HARVEST, TRAIN, STORAGE))
        model.will_reply(first)
        assert cli("research", "北見市の玉ねぎ", "--depth", "quick", "-o", name, *flags).code == 0
        left = list(revisions)

        def reply(prompt):
            if "You revise" not in prompt:
                return "[]"
            revision = left.pop(0) if left[1:] else left[0]
            return revision(prompt) if callable(revision) else revision

        model.will_reply(reply)
        return Path("outputs", name)

    return save


def echo(prompt):
    """The report as the model was shown it, and one section more."""
    return prompt.rpartition("<written>")[2].partition("</written>")[0] + f"\n\n## 貯蔵\n\n{STORAGE}[1]"


def edit(path, old, new):
    if path.suffix != ".docx":
        assert old in path.read_text("utf-8")
        path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")
        return
    document = docx.Document(path)
    run = next(run for paragraph in document.paragraphs for run in paragraph.runs if old in run.text)
    run.text = run.text.replace(old, new)
    document.save(path)


def body_of(outcome):
    return outcome.json["answer"].partition("\n出典\n")[0]


@pytest.mark.parametrize("name", ["r.md", "r.txt", "r.html", "r.docx", "r.json", "r.xlsx", "r.csv"])
def test_a_report_is_revised_from_kept_evidence_and_undone(cli, model, web, saved, name):
    path = saved(name, LONGER)
    before, searches = path.read_bytes(), len(web.queries)

    outcome = cli("revise", path, "貯蔵の話を足して", "--json")

    assert [(each["text"], each["verdict"]) for each in outcome.json["claims"]] == [
        (text, "supported") for text in (HARVEST, TRAIN, STORAGE)
    ]
    assert "<keep" not in model.prompts[-1]
    assert len(web.queries) == searches
    assert path.read_bytes() != before
    assert cli("runs", "undo", "last").code == 0
    assert path.read_bytes() == before


@pytest.mark.parametrize("revision", [echo, LONGER], ids=["model keeps", "model drops"])
@pytest.mark.parametrize("name", ["r.md", "r.txt", "r.html", "r.docx"])
def test_a_sentence_added_by_hand_stays_in_its_place(cli, saved, name, revision):
    path = saved(name, revision)
    edit(path, TRAIN, NOTE + TRAIN)

    outcome = cli("revise", path, "貯蔵の話を足して", "--json")

    assert re.search(f"輸送\n-+\n\n{NOTE}\\s+{TRAIN}", body_of(outcome))
    assert outcome.json["answer"].count(NOTE) == 1
    assert "未確認" not in outcome.json["answer"]
    assert "手で書き加えられた1件" in outcome.json["answer"]


def test_hand_edits_outlast_two_revisions_with_their_markup(cli, saved):
    path = saved("r.md", LONGER)
    own = (
        "## 社内メモ\n\n**至急** [台帳](https://intra.test/a)を見る\n\n| 担当 | 期限 |\n| --- | --- |\n| 営業部 | 5月 |"
    )
    path.write_text(path.read_text("utf-8").replace("# 北見の玉ねぎ", "# 仕入れの検討") + f"\n{own}\n", "utf-8")

    for instruction in ("貯蔵の話を足して", "短く"):
        assert cli("revise", path, instruction).code == 0

    assert path.read_text("utf-8").startswith("# 仕入れの検討\n")
    assert f"{STORAGE}[1]\n\n{own}\n\n## 出典" in path.read_text("utf-8")


def test_a_note_at_the_end_of_a_word_file_is_kept(cli, saved):
    path = saved("r.docx", LONGER)
    document = docx.Document(path)
    document.add_paragraph(NOTE, document.paragraphs[-1].style)
    document.save(path)

    assert body_of(cli("revise", path, "貯蔵の話を足して", "--json")).strip().endswith(f"{STORAGE}[1]\n\n{NOTE}")


def test_what_word_adds_to_a_file_is_no_edit_and_a_typed_address_stays_single(cli, saved):
    path, address = saved("r.docx", LONGER), "https://memo.test/a_b"
    document = docx.Document(path)
    relation = document.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    link = f'<w:hyperlink r:id="{relation}"><w:r><w:t>{address}</w:t></w:r></w:hyperlink>'
    document.add_paragraph("メモ: ")._p.append(element(link))
    document.save(path)
    with zipfile.ZipFile(path, "a") as package:
        separator = '<w:footnote w:id="0"><w:p><w:r><w:separator/></w:r></w:p></w:footnote>'
        package.writestr("word/footnotes.xml", f"<w:footnotes {nsdecls('w')}>{separator}</w:footnotes>")

    outcome = cli("revise", path, "貯蔵の話を足して")

    assert "手で書き加えられた1件" in outcome.out
    assert f"メモ: {address}" in [paragraph.text for paragraph in docx.Document(path).paragraphs]


def test_a_cited_sentence_changed_by_hand_is_checked_but_not_reworded(cli, saved):
    path = saved("r.md", FIRST)
    edit(path, "24万", "42万")

    body = body_of(cli("revise", path, "読みやすく", "--json"))

    assert f"【未確認】{HARVEST.replace('24万', '42万')}[1]" in body
    assert "24万" not in body


def test_a_cell_changed_by_hand_is_kept(cli, saved):
    table = f"{FIRST}\n\n| 産地 | 収穫量 |\n|---|---|\n| 北見市 | 24万トン[1] |"
    path = saved("r.md", table, first=table)
    edit(path, "| 北見市 |", "| 自社 | 3トン |\n| 北見市 |")

    assert cli("revise", path, "読みやすく").code == 0
    assert "| 自社 | 3トン |\n| 北見市 | 24万トン[1] |" in path.read_text("utf-8")
    assert path.read_text("utf-8").count("| 産地 |") == 1


def test_the_model_cannot_pass_its_own_words_off_as_the_users(cli, saved):
    path = saved("r.md", lambda prompt: echo(prompt).replace(NOTE, "輸出先の首位は台湾である。"))
    edit(path, TRAIN, NOTE + TRAIN)

    outcome = cli("revise", path, "メモを直して")

    assert "【未確認】輸出先" in outcome.out
    assert f"your own words: {NOTE}" in outcome.err


def test_the_users_words_stay_theirs_in_a_translation(cli, saved):
    english = "Ask Tanaka at next week's meeting."
    path = saved("r.md", lambda prompt: echo(prompt).replace(NOTE, english))
    edit(path, TRAIN, NOTE + TRAIN)

    outcome = cli("revise", path, "メモを英語に")

    assert f"\n{english}" in outcome.out
    assert "手で書き加えられた1件" in outcome.out


def test_sources_that_the_model_has_no_use_for_are_not_shown_again(cli, model, web, saved):
    path = saved("r.md", '["玉ねぎ 卸値"]', '["玉ねぎ 倉庫", "drop 2"]', LONGER)
    web.publish("玉ねぎの卸値", article(PRICE))

    assert cli("revise", path, "貯蔵の話を足して").code == 0

    assert [PRICE in prompt for prompt in model.prompts if "You revise" in prompt] == [False, True, False]


def test_a_word_file_with_comments_is_not_replaced(cli, model, saved):
    path = saved("r.docx", LONGER)
    document = docx.Document(path)
    document.add_comment(document.paragraphs[0].runs, "要確認")
    document.save(path)
    before, calls = path.read_bytes(), len(model.requests)

    assert "-o FILE" in cli("revise", path, "短く").err
    assert len(model.requests) == calls
    assert cli("revise", path, "短く", "-o", "new.docx").code == 0
    assert path.read_bytes() == before


def test_the_model_may_search_and_sources_are_numbered_anew(cli, web, saved):
    path = saved("r.md", '["玉ねぎ 卸値"]', f"# 価格\n\n{PRICE}[2]")
    url = web.publish("玉ねぎの卸値", article(PRICE))

    outcome = cli("revise", path, "価格の話だけにして", "--json")

    assert web.queries[-1] == "玉ねぎ 卸値"
    assert outcome.json["claims"][0]["url"] == url
    assert f"{PRICE}[1]" in path.read_text("utf-8")


def test_a_report_on_local_files_is_not_followed_up_on_the_web(cli, web, saved):
    Path("memo.txt").write_text(f"{HARVEST}\n{TRAIN}\n", "utf-8")
    path = saved("r.md", '["玉ねぎ 卸値"]', flags=("--docs", "memo.txt"))

    assert cli("revise", path, "価格も").code == 1
    assert web.queries == []


def test_a_moved_and_edited_report_is_revised_where_it_is(cli, saved):
    path = saved("r.md", LONGER).rename("提出用.md")
    edit(path, TRAIN, NOTE + TRAIN)

    assert cli("revise", path, "貯蔵の話を足して", "--json").json["files"] == ["提出用.md"]
    assert STORAGE in path.read_text("utf-8")


def test_a_run_that_kept_only_its_tool_call_can_be_revised(cli, saved, tmp_path):
    path = saved("r.md", LONGER)
    edit(path, TRAIN, NOTE + TRAIN)
    with sqlite3.connect(tmp_path / "home/runs.db") as journal:
        assert journal.execute("DELETE FROM steps WHERE key LIKE '%saved-report%'").rowcount == 1

    outcome = cli("revise", path, "貯蔵の話を足して", "--json")

    assert [each["text"] for each in outcome.json["claims"]] == [HARVEST, TRAIN, STORAGE]
    assert "手で書き加えられた1件" in outcome.json["answer"]


@pytest.mark.parametrize("revision", ["", "申し訳ありませんが、できません。"])
def test_a_useless_reply_leaves_the_report_alone(cli, saved, revision):
    path = saved("r.md", revision)
    before = path.read_bytes()

    outcome = cli("revise", path, "短く")

    assert outcome.code != 0
    assert path.read_bytes() == before


def test_an_edit_made_while_the_model_writes_is_not_overwritten(cli, saved):
    def slow(prompt):
        edit(path, TRAIN, NOTE + TRAIN)
        return LONGER

    path = saved("r.md", slow)

    assert "changed meanwhile" in cli("revise", path, "貯蔵の話を足して").err
    assert NOTE in path.read_text("utf-8")


def test_a_revision_that_an_outage_stopped_is_resumed(cli, saved):
    path = saved("r.md", Response("{}", status=401), LONGER)
    assert cli("revise", path, "貯蔵の話を足して").code != 0

    assert cli("runs", "resume", "last").code == 0
    assert STORAGE in path.read_text("utf-8")


def test_a_translation_gets_the_labels_of_its_language(cli, model, saved):
    english = "Kitami grows more onions than any other city in the country, at 240,000 tonnes."
    path = saved("r.md")

    def translate_and_judge(prompt):
        claims = re.findall(r"^CLAIM (\d+): (.*)", prompt, re.MULTILINE)
        rulings = [{"id": int(n), "supported": text == english, "quote": HARVEST} for n, text in claims]
        return json.dumps(rulings) if claims else f"# Onions of Kitami\n\n{english} [1]"

    model.will_reply(translate_and_judge)

    assert cli("revise", path, "英語で").code == 0
    assert path.read_text("utf-8").startswith(f"# Onions of Kitami\n\n{english} [1]\n\n## Sources")


def test_the_text_that_a_report_was_added_to_is_kept(cli, model, web):
    path = Path("outputs/log.md")
    path.parent.mkdir()
    path.write_text(f"# 仕入れ日誌\n\n{NOTE}\n", "utf-8")
    web.publish("北見の玉ねぎ", article(HARVEST, TRAIN, STORAGE))
    model.will_reply(action("research", question="玉ねぎ", file_path="log.md", append=True, finish=True), FIRST)
    assert cli("run", "玉ねぎを調べてlog.mdに追記").code == 0
    model.will_reply(LONGER)

    assert cli("revise", path, "貯蔵の話を足して").code == 0
    assert path.read_text("utf-8").startswith(f"# 仕入れ日誌\n\n{NOTE}\n")
    assert STORAGE in path.read_text("utf-8")


def test_what_cannot_be_revised_says_why(cli, saved):
    path = saved("r.md", LONGER)
    Path("other.md").write_text("# よその報告\n\n本文。\n", "utf-8")
    Path("broken.docx").write_bytes(b"PK")
    Path("two.md").write_text(path.read_text("utf-8") * 2, "utf-8")

    assert "needs a model" in cli("revise", path, "短く", "--no-model").err
    for name, reason in {
        "other.md": "No run",
        "broken.docx": "not a Word document",
        "two.md": "several",
        "no.md": "no file",
    }.items():
        assert reason in cli("revise", name, "短く").err


def test_the_agent_and_the_python_api_revise_too(cli, model, saved):
    path = saved("r.md", LONGER)
    with ResearchAgent() as agent:
        assert agent.revise(path, "貯蔵の話を足して", file_path="new.json").files == ["outputs/new.json"]
    model.will_reply(action("revise", report="r.md", instruction="貯蔵の話を足して"), LONGER, answer())

    assert cli("run", "r.mdに貯蔵の話を足して").code == 0
    assert STORAGE in path.read_text("utf-8")
    assert json.loads(Path("outputs/new.json").read_text("utf-8"))["title"] == "北見の玉ねぎ"


@given(
    st.lists(st.sampled_from([*"<>[]()*_`#|&\\-1. あa。", "[2]", "&lt;", "**"]), max_size=12).map("".join),
    st.sampled_from([".md", ".txt", ".html", ".json"]),
)
def test_an_unchanged_report_has_no_hand_edits(text, extension):
    claim = Claim(f"値は{text}です。", "supported", "https://a.test/", "引用")
    body = [Block("heading", f"章{text}"), Block("item", sentences=(Sentence(claim, (1,)),))]
    report = Report(
        "題", "done", "ja", "2026-04-01", body, [Source(1, claim.url, text)], claims=[claim], notices=["注意"]
    )

    markdown = read_back(render_file(report, f"r{extension}"), extension).markdown
    edition = read_edition(markdown, report, extension, is_untouched=False)

    assert edition.by_hand == []
    assert [unit.kind for unit in edition.units[:3]] == ["heading", "heading", "item"]
    assert {unit.kind for unit in edition.units[3:]} <= {"item"}
