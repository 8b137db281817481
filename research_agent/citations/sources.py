"""A report's own source list: finding it, and what each label in it points to."""

import re
import unicodedata
from urllib.parse import unquote

URL = re.compile(
    r"https?://(?:\([^\s()]{0,200}\)|[^\s<>\"()`|、。，（）「」『』【】［］\ue000-\ue002])+", re.IGNORECASE
)
FILE_SUFFIX = r"\.(?:txt|md|markdown|html?|pdf|docx|csv|tsv|xls[xm]?|json|pptx|od[tsp]|epub|eml|rtf|xml)"

_FILE = re.compile(rf"{FILE_SUFFIX}(?![A-Za-z0-9/])", re.IGNORECASE)
_LINK_TARGET = re.compile(r"\]\((?:<([^<>]{1,2000})>|((?:\([^()]{0,200}\)|[^()]){1,2000}?))(?:\s\"[^\"]{0,300}\")?\)")
_NOTES = re.compile(r" \([^()]{1,300}\)\s*$")
_TITLE_END = re.compile(r"\s[-–—|]\s|[:：]\s|[`<\t　]|\s\s")
_HEADING = re.compile(r" {0,3}(#{1,6})\s")
_DECORATION = re.compile(r"[\s#*_■□●◆▼【】\[\]<>＜＞:：=\-─━]+|^\W*\d+[.)．]")
_SOURCES = re.compile(
    r"(?:主な|主要な?)?(?:(?:出典|出所|典拠|参考|参照|引用|情報源|ソース|脚注|文献)(?:元|先|文献|資料|サイト|ページ|リンク|情報|url)?"
    r"(?:一覧|リスト)?[・/と]?){1,2}(?:\([a-z]+\))?"
    r"|(?:key|main|listof)?(?:(?:sources?|references?|citations|bibliography|workscited|footnotes|endnotes|furtherreading)"
    r"(?:list|cited|used|consulted)?(?:and|&)?){1,2}"
)
_BULLET = r"\s{0,8}(?:[-*+・]\s{0,4})?"
_DEFINITION = re.compile(r" {0,3}\[([^\[\]]{1,100})\]:(.*)")
_BRACKETED = re.compile(rf"{_BULLET}(?:\*\*)?\\?[\[［【](\d{{1,4}})\\?[\]］】](?:\*\*)?(.*)")
_LABEL = re.compile(r"\s?\[?\\?\[(\d{1,4})\\?\](?:\]\(\S{1,4000}?\)(?=[\s\[]|$))?")
_ADDRESS_LINE = re.compile(r"(?:[-*] )?[\[<]?https?://\S+\s*")
_REDIRECT = re.compile(r"https://www\.google\.com/url\?q=(http[^&]+)")
_NUMBERED = re.compile(r"\s{0,8}\|?\s?[(（]?(\d{1,4})(?:[.)．）:、]|\s?\|)(?!\d)(.*)")
_ITEM = re.compile(r"(?:[-*+]\s|・)(.*)")
_CITING = re.compile(r"[。.]\s?\[\^?\w{1,20}\]\s*$|\[\^?\w{1,20}\][。.]\s*$")
_PROSE = re.compile(r"。|[.!?]\s*$|[.!?]\s\(?\[")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


def label_key(label: str) -> str:
    label = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return label.lstrip("0") or label


def names_sources(heading: str) -> bool:
    return len(heading) < 60 and bool(_SOURCES.fullmatch(label_key(_DECORATION.sub("", heading))))


def trim_url(url: str) -> str:
    """A bare URL without the punctuation or Japanese prose that runs on from it."""
    prose = re.search(r"(?<=[A-Za-z0-9])[ぁ-ん]|(?<=/)(?:を|に[よは]|で[はも]|より|から)|\[\^?\d|\](?!=)", url)
    return url[: prose.start() if prose else None].rstrip(".,;:!?'*")


def destination(url: str) -> str:
    """Google Docs exports each link as a redirect."""
    return unquote(found[1]) if (found := _REDIRECT.match(url)) else url


def take_sources(lines: list[str]) -> tuple[list[str], dict[str, str]]:
    """The lines of the body, with blanks where the source list was, and the target of each label ("1", "^a")."""
    body = list(lines)
    pairs = _take_closing_pairs(body)
    lines = list(body)
    entries: dict[str, list[str]] = {}
    unlabelled: list[list[str]] = []
    entry: list[str] | None = None
    depth = 0  # the level of the source list's heading while we are under it
    fenced = False
    for index, line in enumerate(lines):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if fenced or not line.strip():
            continue
        heading = _HEADING.match(line)
        if names_sources(line) and _lists_sources(lines, index):
            depth, entry = len(heading[1]) if heading else 6, None
        elif heading:
            depth, entry = depth if len(heading[1]) > depth else 0, None
        elif found := _labelled(line, listed=bool(depth)):
            entry = [found[2]]
            entries.setdefault(label_key(found[1]), entry)
        elif entry and (line[0].isspace() or (lines[index - 1].strip() and URL.match(line))):
            entry.append(line.strip())
        elif depth and _CITING.search(line):
            entry = None
            continue
        elif depth and (_ITEM.match(line) or URL.search(line)):
            entry = [line.lstrip("-*+・ ")]
            unlabelled.append(entry)
        else:
            entry = None
        if depth or entry:
            body[index] = ""
    entries = pairs | entries
    if not any(label.isdigit() for label in entries):
        entries |= {str(n): entry for n, entry in enumerate(unlabelled, 1)} or _take_closing_list(body)
    return body, {label: target for label, entry in entries.items() if (target := _target(entry))}


def _lists_sources(lines: list[str], index: int) -> bool:
    """Is this "Sources" the source list, rather than a section on the sources of a river?"""
    following = [line for line in lines[index + 1 : index + 8] if line.strip(" =-─━")]
    return not following or not _CITING.search(following[0]) or bool(_labelled(following[0], listed=False))


def _labelled(line: str, *, listed: bool) -> re.Match[str] | None:
    if found := _DEFINITION.match(line):
        return found if listed or found[1][0] == "^" or found[1].isdigit() or _target([found[2]]) else None
    if found := _BRACKETED.match(line):
        return found if listed or (_target([found[2]]) and "。" not in found[2]) else None
    return _NUMBERED.match(line) if listed else None


def _take_closing_pairs(body: list[str]) -> dict[str, list[str]]:
    """ChatGPT ends a report with no heading: each source is a line "[1] [4] Title", and then its address."""
    entries: dict[str, list[str]] = {}
    filled = [index for index, line in enumerate(body) if line.strip()]
    while len(filled) > 1:
        start = -2 if _ADDRESS_LINE.fullmatch(body[filled[-1]]) else -1
        line, at, labels = body[filled[start]], 0, list[str]()
        while found := _LABEL.match(line, at):
            labels, at = [*labels, found[1]], found.end()
        entry = [f"{line[at:]} {body[filled[-1]]}"]
        if not labels or line[at : at + 1] == ":" or not URL.search(entry[0]) or (start == -1 and "。" in line):
            break
        entries |= dict.fromkeys(map(label_key, labels), entry)
        for index in filled[start:]:
            body[index] = ""
        del filled[start:]
    return entries


def _take_closing_list(body: list[str]) -> dict[str, list[str]]:
    """A numbered list of links that ends the report, under no heading that we know."""
    entries = {}
    for index in reversed(range(len(body))):
        if not body[index].strip():
            continue
        found = _NUMBERED.match(body[index])
        if not found or not _target([found[2]]) or _PROSE.search(found[2]):
            break
        entries[label_key(found[1])] = [found[2]]
        body[index] = ""
    return entries


def _target(entry: list[str]) -> str | None:
    for line in entry:
        line = line[-4000:]
        if links := [link for link in _LINK_TARGET.finditer(line) if line[link.start() - 1] != "\\"]:
            return _ESCAPE.sub(r"\1", links[-1][1] or links[-1][2]).strip()
        if urls := URL.findall(_ESCAPE.sub(r"\1", line)):
            return trim_url(urls[-1])
    for line in entry:
        line = _ESCAPE.sub(r"\1", line[-4000:])
        if suffixes := list(_FILE.finditer(_NOTES.sub("", line))) or list(_FILE.finditer(line)):
            return _file_name(line[: suffixes[-1].end()])
    return None


def _file_name(text: str) -> str:
    """The path that `text` ends in. Names may hold spaces, so a title is cut off only where it clearly ends."""
    name = _TITLE_END.split(text)[-1].strip()
    for opening, closing in ("()", "（）"):
        if name.count(opening) > name.count(closing):
            name = name[name.rindex(opening) + 1 :]
    rooted = re.search(r"(?<!\S)(?:[.~]{0,2}/|[A-Za-z]:\\)(?=\S)", name)
    return name[rooted.start() :] if rooted else name
