"""Reports that are written from an outline."""

import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st
from library import Library, research

from research_agent.errors import BudgetError
from research_agent.reports.outline import Outline, Section, read_outline

QUESTION = "岩手県の産物"
KELP, SWEETS = "岩手県の昆布は三陸の海でとれる。", "岩手県の菓子には、くるみを使うものがある。"
OUTLINE = "# 岩手の海と山\n## 海藻\n昆布を扱う。\nSearch: 三陸 昆布\n## 甘味\nSearch: くるみ 菓子"


def section(material):
    return f"## 海藻\n{KELP}[1]" if "section: 海藻" in material else f"{SWEETS}[1]\n\n{KELP}[1]"


def stocked(**replies):
    library = Library(**{"outline": OUTLINE, "section": section} | replies)
    library.publish("概観", "岩手県の産物は多い。")
    library.publish("昆布", KELP, found_by="三陸 昆布")
    library.publish("菓子", SWEETS, found_by="くるみ 菓子")
    return library


def shape(report):
    return [block.text or "".join(each.claim.text for each in block.sentences) for block in report.body]


def test_deep_writes_sections_side_by_side_without_repeats_and_the_summary_last():
    together = threading.Barrier(2, timeout=20)
    library = stocked(
        section=lambda material: [together.wait(), section(material)][1], summary=f"{KELP}[1]\n\n## 結論\n{SWEETS}[2]"
    )

    report = research(QUESTION, library, depth="deep")

    assert (report.title, report.status) == ("岩手の海と山", "done")
    assert shape(report) == [KELP, "海藻", KELP, "甘味", SWEETS, "結論", SWEETS]
    assert all(QUESTION in prompt and "昆布を扱う" in prompt for prompt in library.prompts_for("section"))
    assert SWEETS in library.prompts_for("summary")[0]


def test_the_users_outline_gives_the_sections_and_gains_no_other():
    library = stocked(summary=f"{KELP}[1]\n\n## 結論\n{SWEETS}[2]")

    report = research(QUESTION, library, outline=OUTLINE)

    assert [block.text for block in report.body if block.kind == "heading"] == ["海藻", "甘味"]
    assert library.prompts_for("outline") == []


def test_an_outline_that_cannot_be_read_leaves_a_report_in_one_piece():
    report = research(QUESTION, stocked(outline="No.", write="岩手県の産物は多い。[1]"), depth="deep")

    assert shape(report) == ["岩手県の産物は多い。"]


def test_sections_that_were_written_outlive_a_spent_budget():
    library = stocked(section=lambda m: section(m) if "section: 海藻" in m else BudgetError("No money is left."))

    report = research(QUESTION, library, depth="deep")

    assert (report.status, shape(report)) == ("partial", ["海藻", KELP])
    assert "甘味" in report.notices[1]


def test_plan_only_writes_nothing_and_its_outline_can_be_read_back():
    library = stocked()

    report = research(QUESTION, library, plan_only=True)

    assert read_outline(report.body[0].text) == read_outline(OUTLINE)
    assert [name.split("-")[0] for name, _ in library.calls] == ["plan", "outline"]


@pytest.mark.parametrize(
    ("markdown", "outline"),
    [
        ("# A\n# B\n## b", Outline("", (Section("A"), Section("B", "## b")))),
        (
            "＃ 題\r\n＃＃　背景\r\n検索：a；b\r\n##課題 ##",
            Outline("題", (Section("背景", "", ("a", "b")), Section("課題"))),
        ),
        ("```markdown\n### A\n```", Outline("", (Section("A"),))),
        ("no headings", Outline()),
    ],
)
def test_outlines_as_people_type_them(markdown, outline):
    assert read_outline(markdown) == outline


@given(st.text("#＃ a*:;\n"))
def test_any_text_gives_sections_with_headings(markdown):
    assert all(section.heading for section in read_outline(markdown).sections)
