import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.citations.markdown import Span, parse_report

A, B = "https://a.example/1", "https://b.example/2"


def sentences(markdown):
    return [s for block in parse_report(markdown).blocks if block.kind != "heading" for s in block.sentences]


def cited(markdown):
    return [(sentence.text, *sentence.urls) for sentence in sentences(markdown)]


@pytest.mark.parametrize(
    "mark", ["[1][2]", "[1, 2]", "[1-2]", "［１］［２］", "【1】【2】", " [1], [2]", "<sup>1,2</sup>"]
)
def test_numbers_are_read_before_or_after_the_full_stop(mark):
    assert sentences(f"甘い{mark}。安い。{mark}") == [Span("甘い。", (1, 2)), Span("安い。", (1, 2))]


@pytest.mark.parametrize("heading", ["## 出典", "### 参考文献", "**Sources:**", "References\n---", "【参考資料】", ""])
@pytest.mark.parametrize("entry", ["[1] Title {}", "1. [Title]({})", "[1]: {}", "- [1] Title - <{}>", "[1] 題（{}）"])
def test_source_lists_resolve_and_are_not_body(heading, entry):
    assert cited(f"It is sweet. [1]\n\n{heading}\n\n{entry.format(A)}\n") == [("It is sweet.", A)]


@pytest.mark.parametrize(
    ("entry", "target"),
    [
        ("[1] docs/a b.pdf (p. 3)", "docs/a b.pdf"),
        ("[1] 年報 /srv/docs/a b.pdf (p. 3, 5)", "/srv/docs/a b.pdf"),
        ("[1] 玉ねぎ メモ.txt", "玉ねぎ メモ.txt"),
        ("[1] Notes — my docs/a.md", "my docs/a.md"),
        (f"[1] A long title\n    {A}", A),
        (f"[1] A long title\n{A}", A),
        (f"- [Title]({A})", A),
        (f"| 1 | Title | {A} |", A),
        ("[1] https://a.example/wiki/Sky_(UK).", "https://a.example/wiki/Sky_(UK)"),
        ("[1] https://a.example/wiki/北海道の歴史", "https://a.example/wiki/北海道の歴史"),
    ],
)
def test_targets(entry, target):
    assert cited(f"甘い。[1]\n\n## 出典\n{entry}") == [("甘い。", target)]


@pytest.mark.parametrize(
    "markdown",
    [
        f"Onions are [sweet]({A}).",
        f"Onions are sweet ([Lee, 2024]({A})).",
        f"Onions are sweet. ([Farm news]({A}))",
        f"Onions are sweet. [Farm news]({A})",
        f"Onions are sweet [[1]]({A}).",
        f"Onions are sweet (source: {A}).",
        f"Onions are **sweet**. <{A}>",
        f"Onions are sweet.\n\nSource: {A}",
        f"Onions are\nsweet.[^farm]\n\n[^farm]: Farm news, {A}.",
        f"Onions are [sweet][farm].\n\n[farm]: {A}",
        f"Onions are [sweet][1].\n\n[1]: {A}",
        f"\ufeff---\r\ntitle: x\r\n---\r\nOnions are sweet [1].\r\n\r\n[1] {A}\r\n",
    ],
)
def test_every_way_of_citing(markdown):
    assert cited(markdown) == [("Onions are sweet.", A)]


def test_blocks():
    report = parse_report(
        "# 題\n\n**「甘い」**と<b>言う</b>。\n\n- 一\n  - 二\n\n|市|量|\n|-|-|\n|北見|24 [1]|\n\n```\nx[1]\n```"
    )
    assert [(block.kind, block.level, block.sentences[0].text) for block in report.blocks] == [
        ("heading", 1, "題"),
        ("paragraph", 0, "「甘い」と<b>言う</b>。"),
        ("item", 1, "一"),
        ("item", 2, "二"),
        ("table", 0, ""),
        ("code", 0, "x[1]"),
    ]


def test_wrapped_japanese_joins_and_a_cited_line_ends():
    assert [s.text for s in sentences("玉ねぎは\n甘い[1]\n米は白い[2]")] == ["玉ねぎは甘い", "米は白い"]


def test_a_section_about_sources_is_body():
    markdown = f"## Sources\nThe river rises in the Alps. [1]\n\n## References\n[1] {A}\n\n## Notes\nIt is long. [1]"
    assert cited(markdown) == [("The river rises in the Alps.", A), ("It is long.", A)]


def test_a_closing_list_of_linked_statements_is_body():
    assert cited(f"1. Onions are [sweet]({A}).\n2. Rice is [white]({B}).") == [
        ("Onions are sweet.", A),
        ("Rice is white.", B),
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("玉ねぎは甘い 1。米は白い1, 2。", [("玉ねぎは甘い。", A), ("米は白い。", A, B)]),
        ("玉ねぎは甘く 1、高さは約30 2。", [("玉ねぎは甘く、高さは約30。", A, B)]),
        ("畑は1、2枚ある 2。答えは7。", [("畑は1、2枚ある。", B), ("答えは7。",)]),
        (
            "Onions are sweet.1 They rose 1.2 Percent in 2020.2",
            [("Onions are sweet.", A), ("They rose 1.2 Percent in 2020.", B)],
        ),
        ("玉ねぎは甘い。^1 米^2は白い。", [("玉ねぎは甘い。", A), ("米は白い。", B)]),
        ("It was made in the US.1 It is sweet.2", [("It was made in the US.", A), ("It is sweet.", B)]),
        ("[cite_start]玉ねぎは甘い [cite: 1, 2]。", [("玉ねぎは甘い。", A, B)]),
        ("玉ねぎは甘い。([農協][1]) 米は白い（[田][2]）。", [("玉ねぎは甘い。", A), ("米は白い。", B)]),
        (f"甘い。[example]({A})\u200b 白い[news+2]({B})。", [("甘い。", A), ("白い。", B)]),
        (f"甘い [oai_citation:2‡a.example]({A})。", [("甘い。", A)]),
        (f"An [example]({A}) is [ASEAN+3]({B}).", [("An example is ASEAN+3.", A, B)]),
        ("はじめに\n北見の玉ねぎは甘いことで知られる[1]。", [("はじめに",), ("北見の玉ねぎは甘いことで知られる。", A)]),
        ("答えは2。[1]", [("答えは2。", A)]),
        ("玉ねぎは甘い【1†L10-L14】【2†source】。", [("玉ねぎは甘い。", A, B)]),
        ("It covers 5 km<sup>2</sup>.[1]", [("It covers 5 km<sup>2</sup>.", A)]),
    ],
)
def test_citations_as_other_tools_export_them(body, expected):
    assert cited(f"{body}\n\n#### **引用文献**\n\n1. 畑 \\- 農協, [{A}]({A})\n2. 田, [{B}]({B})") == expected


@pytest.mark.parametrize(
    "listed",
    [
        f"[1] [3] 畑 | 農協\n{A}\n[2] 田\n{B}",
        f"[1] [3] 畑{A}\n\n[2] 田{B}",
        f"[\\[1\\]]({A}#a) [\\[3\\]]({A}#b) 畑\n\n[{A}]({A})\n\n[\\[2\\]]({B}) 田\n\n[{B}]({B})",
    ],
)
def test_a_closing_list_that_gives_a_source_several_numbers(listed):
    assert cited(f"甘い[1]。白い[2]。安い[3]。\n\n{listed}\n") == [("甘い。", A), ("白い。", B), ("安い。", A)]


def test_hidden_footnotes_cite_nothing():
    markdown = (
        '<img src="https://logo.example/a.png" style="height:64px"/>\n\nOnions are sweet.[^1_1]\n'
        f'<span style="display:none">[^1_2]</span>\n\n<div align="center">⁂</div>\n\n[^1_1]: {A}\n\n[^1_2]: {B}'
    )
    assert cited(markdown) == [("Onions are sweet.", A)]


def test_years_in_brackets_are_text():
    assert sentences("It was built [1990-1995].") == [Span("It was built [1990-1995].")]


@given(st.lists(st.sampled_from([*"[]()^1-,:|#*<>`\\\n 。a.\ue000", A, "## 出典\n", "[1]", "a.pdf", "²"]), max_size=40))
def test_any_text_parses_and_no_slot_leaks(parts):
    assert not any("\ue000" in sentence.text for sentence in sentences("".join(parts)))
