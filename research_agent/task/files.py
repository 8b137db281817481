"""The file names in a task, and what is to be done with each."""

import re
import unicodedata
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from research_agent.text.words import morphemes

# "write": the task fails without it. "use": to read, or to write only on some condition. "subject": talked about.
Role = Literal["write", "use", "subject"]

_NAME_CHARS = 120
_CONTEXT_CHARS = 200

_USUAL_EXTENSION = re.compile(
    "txt|text|md|markdown|jsonl?|csv|tsv|html?|docx?|log|xml|ya?ml|toml|ini|py|sh|pdf|xlsx?|pptx|rtf|rst|tex", re.I
)
_EXTENSION = re.compile(r"\.([A-Za-z][A-Za-z0-9]{0,7})(?![A-Za-z0-9]|\.[A-Za-z0-9])")
_SITE_OR_PRODUCT = re.compile(r"\.(?:com|net|jp|io|ai|co)\Z|\A(?:node|vue|next|nuxt|react|three|d3)\.js\Z", re.I)
_OPENING_QUOTES = {"」": "「", "』": "『", '"': '"', "'": "'", "`": "`", "”": "“", "】": "【"}
_REVERSED_STEM = re.compile(r"(?:\)\d+\()?[\w./\\~・-]*")
_LABEL_BEFORE_NAME = re.compile(r"\A.*(?:ファイル名|保存先|出力先)[はを]?|\A.*ファイル(?=[A-Za-z])")
_PARTICLE_THEN_ASCII = re.compile(
    r"\A.*(?:[をてでにへ]|(?<![ぁ-ん])[はとのもがし]|(?<=[はすたうねよ])と|から|[なた]ら|(?:まとめ|調べ)た)"
    r"(?=[A-Za-z.~][!-~]*\Z)"
)

OPEN, CLOSE = "[「『【\"'`“]?", "[」』】\"'`”]?"
# What may stand between a name and its particle: a.txt「というファイル」に
AS_FILE = rf"""{CLOSE}[ ]? (?:という|って(?:いう)?|の)? (?:名前の|名前|名の)? (?:テキスト)? (?:ファイル名?)?
    (?:の?(?:末尾|最後|先頭))? [ ]?"""
# A verb of saving, as a request; not 保存する方法, 保存された, 書いてある or 保存しないで.
SAVE_JA = r"""(?:
    (?:上書き|新規)?(?:保存|セーブ|出力|追記|追加|記録|記入|記載|メモ|作成|生成|更新|上書き|転記|コピー|変換|整理|要約
        |エクスポート)
        (?:して|しと[いけ]て?|しろ|せよ|しなさい|したい|します|を?お願い(?:します)?|[しすの]る?(?:こと)?)?
  | (?:書き?(?:込|出)|残|出|吐き出)(?:して|んで|し|す|み|む|せ) | 書(?:いて|いといて|き|く|け) | 作(?:って|り|る|れ)
  | (?:まとめ|入れ|貼り付け)(?:て|といて|る|ろ|なさい|たい)? | ほぞん(?:して)? | して | お願い(?:します)? | よろしく
)(?: (?<=[てで])(?!あ[るっり]|い[るまな]|いた(?!だ)|[るた])| (?![^\s、。,.!！?？]) | (?=ください|下さい|です) )"""
SAVE_EN = "save|write|append|put|store|export|output|record|add|dump|log"

_VERB_FOLLOWS = re.compile(
    rf"""{AS_FILE} (?:
        (?:に|へ|として)も? [^。を\n]{{0,16}}? {SAVE_JA}
      | (?:に|へ|として) [^。\n]{{0,60}}? (?:を|」と) [^。を\n]{{0,8}}? {SAVE_JA}     # a.txtに結果を保存
      | で[ ]?(?=保存|出力|作|書|お願い|まとめ) {SAVE_JA}
      | を(?:新しく|新規に?)? (?=作|生成|更新|上書き|保存|出力|書) {SAVE_JA}
      | [にへ] [。\s]*\Z
    )""",
    re.VERBOSE,
)
_ONLY_TALKED_OF = re.compile(
    rf"""{AS_FILE} (?: に(?:ついて|関|は|ある|ない|よる|よれ|基づ|従|何|書かれ|書いてあ|載|含ま|出て|\w\w(?:され
        |してあ))
        | として使 | に[^。、て]{{0,30}}(?:する|書く)(?:方法|やり方|には) )""",
    re.VERBOSE,
)
_VERB_PRECEDES = re.compile(
    rf"""(?:
        (?: ^ | [.,;:!?]\s | \b(?:and|then|please|also|you|now|just|(?:want|like|need)\sto|sure\sto)\s )  # a command
        (?: (?:{SAVE_EN}|convert|translate|copy|summari[sz]e|compile|list|generate|create|make)\b
                (?:(?!\bhow\b|\b(?:and|then)\s(?:read|look|compare))[^;\n])* \s(?:to|into|in|as|at)
          | (?:create|make|update|overwrite|write|save|generate|produce)
        ) \s
      | \b(?:saved|written|saving\s\w+(?:\s\w+)?)\s(?:to|as|in)\s
      | (?<!\w)(?:output|save\sto|file\s?name):\s?
      | (?:→|->|=>|\s>)\s? | (?:保存先|出力先|ファイル名)[はを:]?\s?
    ) (?:(?:a|an|the|my|new|text|markdown|word|file|called|named)\s)* {OPEN}\Z""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# "Translate the text in a.txt" and "write a poem according to a.txt" read it.
_ENGLISH_SOURCE = re.compile(
    r"""(?: \b(?:summari[sz]e|translate|convert|copy|list|compile)\b (?:(?!\b(?:and|then)\b)[^,.])* \sin
          | \b(?:found|listed|mentioned|is|are)\sin | \baccording\sto | \b(?:is|was)\s(?:saved|written)\s\w+ ) \s\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_CONDITION = re.compile(
    r"(?:もし、|なら(?![でなびわず])|場合[はに]|\bif\b(?! possible| you can))[^。.\n]*\Z", re.IGNORECASE
)
_TACKED_ON = re.compile(r"(?:調べて|調査して|まとめて|ください)[\s、。]*\Z")
_LIST_JOINT = re.compile(rf"{CLOSE} ?(?:と|、|,|および|and|, and) ?{OPEN}")
_SUBJECT_AFTER = re.compile(
    rf"{CLOSE} ?(?:について|に関|とは|って|の(?:書き方|使い方|作り方|役割|仕様|意味|歴史|違い)"
    r"|.{0,30}(?:方法|やり方|理由))"
)
_SUBJECT_BEFORE = re.compile(
    r"\b(?:(?:what is|what's|about|research|introduction to|history of)(?: an?)? |how\b.*)\Z", re.I
)


class NamedFile(NamedTuple):
    name: str
    start: int
    end: int
    role: Role


def find_files(prose: str) -> list[NamedFile]:
    files = []
    for group in _lists(prose, _spans(prose)):
        start, end = group[0][0], group[-1][1]
        role = _role(prose[max(0, start - _CONTEXT_CHARS) : start], prose[end : end + _CONTEXT_CHARS])
        for start, end in group:
            name = prose[start:end]
            # Only the sentence can tell notes.org from a site, a product or a typing slip.
            if _USUAL_EXTENSION.fullmatch(name.rpartition(".")[2]) or (
                role == "write" and not _SITE_OR_PRODUCT.search(name)
            ):
                files.append(NamedFile(name, start, end, role))
    return files


def same_file_name(one: str, other: str) -> bool:
    """Whether two names agree; a Japanese name in a sentence has no sure beginning, so an ending of it will do."""
    names = (PurePosixPath(unicodedata.normalize("NFKC", name).replace("\\", "/")).name for name in (one, other))
    short, long = sorted((name.casefold() for name in names), key=len)
    return short == long or (long.endswith(short) and bool(re.fullmatch("[ぁ-ん]", long[-len(short) - 1])))


def _spans(prose: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for extension in _EXTENSION.finditer(prose):
        floor = max(spans[-1][1] if spans else 0, extension.start() - _NAME_CHARS)
        before = prose[floor : extension.start()]
        opener = _OPENING_QUOTES.get(prose[extension.end() : extension.end() + 1])
        quoted = before.rpartition(opener)[2] if opener and opener in before else ""
        if quoted and not re.search(r"を|\s(?:to|in|as)\s|\n", quoted):
            stem = quoted
        else:
            stem = _own_part(next(_REVERSED_STEM.finditer(before[::-1]))[0][::-1])
        if stem:
            spans.append((extension.start() - len(stem), extension.end()))
    return spans


def _own_part(run: str) -> str:
    """With no spaces, a name begins after the last verb or particle: 調べて|まとめ.txt, 結果を|旅の記録.md"""
    run = _PARTICLE_THEN_ASCII.sub("", _LABEL_BEFORE_NAME.sub("", run) or run)
    if not re.search("[ぁ-ん]", run):
        return run
    words = morphemes(run)
    for index in reversed(range(1, len(words))):
        last, following = words[index - 1], words[index]
        ends_clause = (
            (last.tags[0] == "助詞" and last.surface in ("を", "は", "から"))
            or (last.tags[1] == "接続助詞" and last.surface in ("て", "で"))
            or last.surface in ("たら", "し")
        )
        goes_on = following.tags[0] in ("助詞", "助動詞") or following.tags[:2] == ("動詞", "非自立可能")
        # The first word of a name in kana is easily taken for a particle: はこだて.txt
        if ends_clause and (last.surface == "を" or not goes_on) and index > 1:
            return "".join(word.surface for word in words[index:])
    return run.lstrip("をと") if re.match("を|と[^ぁ-ん]", run) else run


def _lists(prose: str, spans: list[tuple[int, int]]) -> list[list[tuple[int, int]]]:
    """The names that share one verb, as in "a.txtとb.txtに保存"."""
    groups: list[list[tuple[int, int]]] = []
    for span in spans:
        if groups and _LIST_JOINT.fullmatch(prose, groups[-1][-1][1], span[0]):
            groups[-1].append(span)
        else:
            groups.append([span])
    return groups


def _role(before: str, after: str) -> Role:
    is_last = not after.strip(" 。.")
    if not _ONLY_TALKED_OF.match(after) and (
        _VERB_FOLLOWS.match(after)
        or (_VERB_PRECEDES.search(before) and not _ENGLISH_SOURCE.search(before) and not after.startswith("を読"))
        or (is_last and _TACKED_ON.search(before))
    ):
        return "use" if _CONDITION.search(before) else "write"
    return "subject" if _SUBJECT_AFTER.match(after) or _SUBJECT_BEFORE.search(before) else "use"
