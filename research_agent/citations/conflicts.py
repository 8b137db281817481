"""The ways in which a claim can disagree with its passage, and how each is put to the reader."""

from typing import Literal, NamedTuple

from research_agent.types import Language

Kind = Literal[
    "number",
    "name",
    "negation",
    "opposite",
    "loose",
    "absent",
    "language",
    "unreadable",
    "uncited",
    "dangling",
    "refused",
    "sum",
    "own",
]

_REASONS: dict[str, tuple[str, str]] = {
    "instead": (
        "出典の該当箇所は「{claimed}」ではなく「{source}」です",
        'the source has "{source}" here, not "{claimed}"',
    ),
    "number": ("「{claimed}」は出典の該当箇所にありません", '"{claimed}" is not in the matching passage'),
    "name": ("「{claimed}」は出典の該当箇所にありません", '"{claimed}" is not in the matching passage'),
    "negation": (
        "「{claimed}」の肯定・否定が出典と逆です",
        'the source and the sentence differ on whether "{claimed}" holds',
    ),
    "loose": ("出典に裏付けのない内容を含みます（{claimed}）", "the source does not back all of it ({claimed})"),
    "absent": ("出典に該当する記述がありません", "no passage of the source says this"),
    "language": (
        "出典と言語が異なり、照合できませんでした",
        "the source is in another language and could not be matched",
    ),
    "unreadable": ("出典を読めませんでした", "the source could not be read"),
    "dangling": (
        "出典一覧に{claimed}のURLやファイル名がありません",
        "the source list has no URL or file for {claimed}",
    ),
    "refused": ("出典では裏付けられません", "the source does not bear it out"),
    "sum": (
        "「{claimed}」は出典の数値から計算した値と合いません",
        '"{claimed}" does not follow from the figures in the source',
    ),
    "own": ("「{claimed}」は出典にありません", '"{claimed}" is in no source'),
    "uncited": ("出典が示されていません", "no source is cited"),
}


class Conflict(NamedTuple):
    """`claimed` and `source` are the words at odds."""

    kind: Kind
    claimed: str = ""
    source: str = ""

    def reason(self, language: Language) -> str:
        wording = _REASONS["instead" if self.source else self.kind][language == "en"]
        return wording.format(claimed=self.claimed, source=self.source)
