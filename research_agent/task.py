"""What code can tell from the words of a task: the files that it wants written, and whether it is plain research."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import PurePosixPath

from research_agent.web.urls import find_urls

MAX_TASK_CHARS = 20_000

_EXTENSIONS = "txt|md|markdown|json|jsonl|csv|tsv|html?|docx?|log|xml|ya?ml|toml|ini|py|sh|pdf|xlsx?|pptx|rtf|rst|tex"
_EXTENSION = re.compile(rf"\.(?:{_EXTENSIONS})(?![A-Za-z0-9]|\.[A-Za-z0-9])", re.IGNORECASE)
_QUOTES = {"」": "「", "』": "『", '"': '"', "'": "'", "`": "`", "”": "“"}
_STEM = re.compile(r"[\w./\\~-]*\Z")
# Japanese has no spaces, so a name begins after the last verb or particle: 調べて|まとめ.txt, 結果を|北海道の名産.md
_BEFORE_NAME = re.compile(
    r".*(?:を|[べしっんいめえけ]て(?:から)?|んで|について|たら|(?<=[^ぁ-ん])(?:は|から)(?=.)|[^\x00-\x7f](?<![ぁ-ん])(?=[A-Za-z]{4})"
    r"|(?<=[^_-])[ぁ-ん](?=[A-Za-z0-9./~][!-~]*\Z))"
)
_AS_FILE = r"[」』\"'`”]?\s*(?:という(?:名前の|名前|名の)?|の(?:末尾|最後|先頭))?(?:ファイル名?)?\s*"
_SAVE_JA = "保存|セーブ|出力|書[いきくけ]|まとめ|追記|追加|記録|記入|記載|入れ|残[しす]|メモ|作成|作っ|作り|生成|更新|上書き|出し|お願い"
_SAVED_AFTER = re.compile(
    rf"{_AS_FILE}(?:(?:に|へ|として|で)[^。を]{{0,12}}?(?:{_SAVE_JA}|して|$)"
    rf"|(?:に|へ|として)[^。]{{0,60}}?を[^。を]{{0,8}}?(?:{_SAVE_JA})"
    r"|を(?:新しく|新規)?(?:作成|作っ|作り|生成|更新|上書き|保存|出力|書[いき]))"
)
_READ_AFTER = re.compile(
    r"[」』\"'`”]?\s*(?:に(?:ついて|関|は|ある|書かれ|書いてあ|保存され|保存してあ|記載され|何)|の(?:内容|中身))"
)
_SAVE_EN = r"save|write|append|put|store|export|output|record|add|dump|log"
_SAVED_BEFORE = re.compile(
    rf"(?:\b(?:{_SAVE_EN})\b[^;\n]{{0,200}}\b(?:to|in|into|as)|\b(?:into|to)|\b(?:create|make|update|overwrite|write|save)"
    r"|→|->|保存先[はを:：]?|出力先[はを:：]?|ファイル名[はを:：]?)"
    r"\s*(?:(?:a|an|the|my|new|text|markdown|file|called|named)\s+)*[「『\"'`“]?\Z",
    re.IGNORECASE,
)
_JOINED = re.compile(r"[」』\"'`”]?\s*(?:と|、|,|および|and|, and)\s*[「『\"'`“]?")

_POLITE = (
    r"(?:て|で)?(?:おいて)?(?:ください|下さい|くれ(?:る|ますか)?|もらえ(?:る|ますか)|ほしい|欲しい|ね|よ)*(?:です)?"
)
_FILE = "\ue000"
_SAVE_CLAUSE = re.compile(
    rf"(?:(?:その)?(?:調査)?(?:結果|内容|それ|これ|要約|レポート)を)?[「『\"'`“]?{_FILE}{_AS_FILE}(?:に|へ|として|で)[、]?"
    rf"(?:(?:{_SAVE_JA}|書き(?:出し|込んで|込み))(?:して|する|します|し|て|る)?)*{_POLITE}"
    rf"|(?:保存先|出力先|ファイル名|→|->)[はを:：]?\s*{_FILE}(?:で|です)?"
    rf"|(?:,?\s*(?:and|then)\s+)*(?:\b(?:{_SAVE_EN})\s+(?:(?:it|them|that|the|a|your|results?|findings|answer|report|summary|"
    rf"what you find)\s+)*)?\b(?:to|in|into|as)\s+(?:(?:a|the|file|called|named)\s+)*[\"'`“]?{_FILE}[\"'`”]?"
    rf"|{_FILE}",
    re.IGNORECASE,
)
_LOOK_JA = re.compile(
    r"(?:について|に関して|に関する情報|のこと)?(?:を|、)?(?:詳しく|簡単に|簡潔に|ネットで|ウェブで|[Ww]ebで|短く)*"
    r"(?:調べ(?:る|た上で)?|調査(?:し|する)|検索(?:し|する)|リサーチ(?:し|する)|教え|まとめ(?:る)?|説明し|解説し|要約(?:し|する)|紹介し|探し|"
    rf"読(?:んで|み|む)|取得(?:し|する)?|見せ|知りたい){_POLITE}(?=[、。,.\s？?！!]|$)[、。,.\s？?！!]*$"
    r"|(?:について|に関して)?を?(?:調査|検索|リサーチ|要約)$|について$|を$"
)
_LOOK_EN = re.compile(
    r"^(?:(?:please|can you|could you|and|then|research|look up|look into|search(?: the web)?(?: for)?|find(?: out)?(?: about)?"
    r"|tell me(?: about)?|summari[sz]e|explain|describe|investigate|read|fetch|it|write (?:a|an) (?:short )?(?:report|summary) (?:on|of|about))"
    r"\b[\s,]*)+",
    re.IGNORECASE,
)
_OTHER_WORK = re.compile(
    r"(?:[しっいんきめえけべせ]て|んで|しろ|せよ|ください|下さい|お願い(?:します)?|と)(?:[、。\s！!]|$)(?<!ついて.)(?<!おいて.)(?<!関して.)(?<!こと)"
    r"|(?:翻訳|英訳|和訳|計算|生成|送信|変換|減ら|増や)して|英語で|日本語で|(?:表|箇条書き)(?:形式)?[でに]|\d+(?:文字|字|行)(?:以内)?で"
    r"|(?:乱数|ランダムな)[^のと]*(?:の?(?:数|整数|値)字?)?$|\d\s*[*×÷^+]\s*[\d(]|\d\s+[-/]\s+\d|^(?:うち|家|わが家)?の?在庫|の在庫|賞味期限が"
    r"|^(?:おはよう|こんにちは|こんばんは|ありがとう|おやすみ|はじめまして|やあ)(?:ございます|なさい)?[。！!]*$"
    r"|^(?:hi|hello|hey|thanks|thank you|good (?:morning|afternoon|evening|night))\W*$"
    r"|(?:^|\b(?:and|then)\s+)(?:write|generate|translate|calculate|compute|pick|roll|draw|add|use|reduce|send|convert|compose|create"
    r"|make|say|save|delete|e-?mail|append)\b|\ba random (?:number|integer)|\bpantry\b|\bin (?:Japanese|English)$|\bas a table\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Task:
    """`topic` is the text without its URLs and its requests to look up and save.

    `is_plain_research` means that looking up the topic and saving a report is all that was asked.
    """

    text: str
    urls: tuple[str, ...]
    files: tuple[str, ...]
    files_to_write: tuple[str, ...]
    topic: str
    is_plain_research: bool


def read_task(text: str) -> Task:
    urls = tuple(find_urls(text))
    prose = unicodedata.normalize("NFC", text)
    for url in urls:
        prose = prose.replace(url, " ")
    prose = re.sub("[Ａ-Ｚａ-ｚ０-９．＿]+", lambda wide: unicodedata.normalize("NFKC", wide[0]), prose)
    spans = _file_spans(prose)
    wanted = _spans_to_write(prose, spans)
    rest = prose
    for start, end in reversed(wanted):
        rest = rest[:start] + _FILE + rest[end:]
    topic = _topic(rest)
    appends = bool(wanted and re.search(r"追記|追加|\b(?:append|add)\b", prose, re.IGNORECASE))
    return Task(
        text,
        urls,
        tuple(prose[start:end] for start, end in spans),
        tuple(dict.fromkeys(prose[start:end] for start, end in wanted)),
        topic,
        bool(topic or urls) and len(wanted) <= 1 and not appends and not _asks_for_more(topic, spans != wanted),
    )


def same_file_name(one: str, other: str) -> bool:
    """Whether two names agree; a Japanese name in a sentence has no sure beginning, so an ending of it will do."""
    short, long = sorted((PurePosixPath(name.replace("\\", "/")).name.casefold() for name in (one, other)), key=len)
    return short == long or (long.endswith(short) and bool(re.fullmatch("[ぁ-ん]", long[-len(short) - 1])))


def _asks_for_more(topic: str, names_other_files: bool) -> bool:
    if names_other_files and re.search(r"を読|の(?:内容|中身)|\.\w+$", topic) and topic != "robots.txt":
        return True
    return bool(_OTHER_WORK.search(re.sub("「[^」]*」", "…", topic)))


def _file_spans(prose: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for extension in _EXTENSION.finditer(prose):
        floor = max(spans[-1][1] if spans else 0, extension.start() - 200)
        before, opener = prose[floor : extension.start()], _QUOTES.get(prose[extension.end() : extension.end() + 1])
        if opener and opener in before:
            stem = before.rpartition(opener)[2]
        else:
            stem = next(_STEM.finditer(before))[0]
            lead = _BEFORE_NAME.match(stem)
            stem = stem[lead.end() :] if lead else stem
        if stem:
            spans.append((extension.start() - len(stem), extension.end()))
    return spans


def _spans_to_write(prose: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    groups: list[list[tuple[int, int]]] = []  # "a.txtとb.txt" share one verb
    for span in spans:
        if groups and _JOINED.fullmatch(prose[groups[-1][-1][1] : span[0]]):
            groups[-1].append(span)
        else:
            groups.append([span])
    wanted = []
    for group in groups:
        before, after = prose[max(0, group[0][0] - 250) : group[0][0]], prose[group[-1][1] : group[-1][1] + 120]
        tacked_on = not after.strip() and re.search(r"[^\x00-\x7f][\s、]+\Z", before)
        if not _READ_AFTER.match(after) and (_SAVED_AFTER.match(after) or _SAVED_BEFORE.search(before) or tacked_on):
            wanted += group
    return wanted


def _topic(rest: str) -> str:
    topic = " ".join(_SAVE_CLAUSE.sub(" ", rest).split()).strip(" 、。,.")
    topic = re.sub(r"^[「『<\"' ]*[」』>\"' ]*(?:のページ|の記事)?を(?:読んで|取得して|開いて|見て)[、 ]*", "", topic)
    for _ in range(4):  # 調べて、まとめて、教えて
        topic = _LOOK_JA.sub("", topic).strip(" 、。,.")
    topic = re.sub(r"(?:,?\s+and\s+summari[sz]e(?: it| them)?|,?\s+please)$", "", _LOOK_EN.sub("", topic))
    return "" if re.fullmatch(r"[\W_]*(?:の(?:内容|中身|要点))?", topic) else topic
