"""A sentence as the terms that carry its meaning: words, names and figures, each affirmed or negated."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from research_agent.citations.lexicon import lexicon, stem
from research_agent.citations.numbers import Figure, agree, figures_in
from research_agent.text.plain import folded
from research_agent.text.words import tokenizer

# The rest of a longer "sentence" (a data dump) is not analysed, so nothing in it supports or is supported.
MAX_SENTENCE_CHARS = 1500
_MAX_ENTRIES = 20_000

_JAPANESE = re.compile("[ぁ-ヺー㐀-鿿々〆\U00020000-\U0002ffff]")
_PIECE = re.compile(
    r"(?P<word>(?:[A-Z]\.){2,}|[^\W_ぁ-ヿ㐀-鿿々〆\U00020000-\U0002ffff]+(?:['’][a-z]{1,2}\b|(?<=[A-Z])-\d+)?)|[,;、。—|]"
)
_KATAKANA = re.compile("[ァ-ヶー]{2,}")
_NOT = re.compile(r"no[nt]?|never|neither|nor|none|without|cannot|nobody|nothing|rarely|seldom|hardly|\w+n't")
_PREPOSITIONS = frozenset(["by", "in", "on", "at", "to", "from", "of", "for", "with", "after", "before", "until"])
_CONJUNCTIONS = frozenset(["but", "while", "whereas", "although"])
_NOT_DENYING_EN = re.compile(
    r"not (?:only|just|merely|until|least)|no (?:fewer|less|more) than|no\. ?\d|not\W*$", re.IGNORECASE
)
_NOT_DENYING_JA = re.compile(
    r"(?:なければ|なくては|なくても|ねば|ないと)(?:なら|なり|いけ)(?:ない|ず|ません|なかっ|なく)|かも(?:しれ|知れ)(?:ない|ません)"
    r"|(?:だけ|のみ|ばかり)(?:では?なく|ならず)|に(?:すぎ|過ぎ|ほかなら|他なら|違い|満た)(?:な[いくか]|ず|ません)"
    r"|ざるを[得え](?:な[いくか]|ず|ません)|(?:かかわ|関わ|拘)らず|問わず|に(?:とど|留)まらず|に限らず"
    r"|[絶た]えず|思わず|ではないか|欠かせ(?:ない|ません)|[間ま]もなく"
    r"|しか(?![しも])[^、。]{0,12}?(?:な[いくか]|ず|ません)|少なからず|やむを[得え](?:ない|ず)"
    r"|(?:少な|珍し)くは?(?:な[いくか]|ありません)"
    r"|でなければ[^、。]{1,20}?(?:な[いくか]|ず|ません)"
)
_NUMBER_ONE = re.compile("(?:(世界)|(?<![東西北南])日本|全国)一(?![周般部帯円律斉])")
_NEGATIVE_PREFIXES = frozenset("不非未無")
_BODY_SUFFIX = re.compile("[省庁院党賞藩]|銀行|大学|協会|機構|連盟|連合|組合|公社|財団|学会|条約|新聞|鉄道|幕府|王朝")
_COMMON_ENDING = re.compile(
    r"(?:[^aeiou]s|es|ing|ly|ed|ion|ment|ity|ness|[ae]nce|al|ive|ous|ful|ism|ure|ic|ship|able)$"
)


@dataclass(eq=False, slots=True)
class Term:
    """`place` grows by one a term, by less inside a compound and by more at a comma. Terms of a compound share `group`.

    `name` is "" for an ordinary word; else the kind of name, or "?" for a word that may be one.
    `role` is the particle after its compound, or the preposition before it.
    `alias` is another way to write it: the initials of a name, or a Japanese noun in katakana.
    """

    text: str
    key: str
    start: int
    end: int
    name: str = ""
    figure: Figure | None = None
    synonyms: frozenset[str] = frozenset()
    predicate: bool = False
    negated: bool = False
    alias: str = ""
    role: str = ""
    place: float = 0
    group: int = 0
    clause: int = 0


class _Entry(NamedTuple):
    """What the dictionaries say of a Japanese word, wherever it stands."""

    surface: str
    normal: str
    part_of_speech: str
    name: str
    synonyms: frozenset[str]
    alias: str
    names_body: bool


_entries: dict[tuple[int, str], _Entry] = {}


@dataclass(slots=True)
class _Reader:
    text: str
    terms: list[Term] = field(default_factory=list)
    clause: int = 0
    pending_not: bool = False
    preposition: str = ""

    def add(self, term: Term) -> None:
        if self.terms:
            last = self.terms[-1]
            gap = self.text[last.end : term.start]
            joined = (gap in ("", "・", "=", "-") or (gap == " " and last.name and term.name)) and not last.predicate
            term.group = last.group + (not joined)
            term.place = last.place + (0.4 if joined else 1) + 2 * (self.clause != last.clause)
            term.role = last.role if joined else ""
        term.role, self.preposition = term.role or self.preposition, ""
        term.clause = self.clause
        if self.pending_not and not term.text.endswith("ly") and term.text != "longer":
            term.negated, self.pending_not = not term.negated, False
        self.terms.append(term)

    def _after_statement(self, at: int) -> bool:
        """ "Jews 36% and Catholics 56%" has two parts, and "between 1991 and 2000" has one."""
        figured = any(term.figure and term.clause == self.clause for term in self.terms[-6:])
        return figured and not self.text[at + 1 : at + 2].isdigit()

    def pause(self) -> None:
        self.clause += 1
        self.pending_not = False

    def figure(self, figure: Figure) -> None:
        last = self.terms[-1].figure if self.terms else None
        if last and last.kind and self.text[last.end : figure.start].strip() == "(" and agree(figure, last):
            return  # 1997年(平成9年) is one date
        self.add(
            Term(self.text[figure.start : figure.end], f"#{figure.value}", figure.start, figure.end, figure=figure)
        )

    def word(self, word: str, start: int) -> None:
        end = start + len(word)
        lower = word.lower().replace("’", "'")
        if _NOT.fullmatch(lower):
            self.pending_not = not _NOT_DENYING_EN.match(self.text, start)
            return
        word = re.sub(r"['’][a-z]+$|\.", "", word)
        lower = "".join(c for c in unicodedata.normalize("NFD", word.lower()) if not unicodedata.combining(c))
        acronym = len(word) > 1 and word.isupper()
        if (lower in lexicon().stop and not acronym) or len(word) < 2:
            self.clause += lower in _CONJUNCTIONS or (lower == "and" and self._after_statement(end))
            self.preposition = lower if lower in _PREPOSITIONS else self.preposition
            return
        key = lower if acronym else stem(lower)
        name = "latin" if not word.islower() and word.lower() != word else ""
        opens = not any(map(str.isalnum, self.text[max(0, start - 3) : start])) and (
            start < 3 or ":" in self.text[start - 2 : start]
        )
        if name and opens and word[1:].islower() and self.text[end : end + 1].isascii():
            common = (
                lower in lexicon().opener
                or key in lexicon().light
                or key in lexicon().groups
                or _COMMON_ENDING.search(lower)
            )
            name = "" if common else "?"
        self.add(Term(word, key, start, end, name, synonyms=frozenset(lexicon().groups.get(key, ()))))

    def morpheme(self, entry: _Entry, start: int, *, in_idiom: bool) -> None:
        surface, normal, part, name, synonyms, alias, names_body = entry
        last = self.terms[-1] if self.terms else None
        attached = last if last and last.end == start else None
        if (part == "助動詞" and normal in ("ない", "ず", "まい")) or normal in ("無い", "無し"):
            if last and last.clause == self.clause and not in_idiom:
                # 成立を見なかった denies 成立.
                for term in self.terms[-2 if last.key in ("見る", "至る") else -1 :]:
                    term.negated ^= True
        elif part == "助詞" and attached:
            for term in reversed(self.terms):
                if term.group != attached.group:
                    break
                term.role = "が" if surface in "はも" else surface
        elif surface in _NEGATIVE_PREFIXES and part == "接頭辞":
            self.pending_not = True
        elif normal == "為る" and attached:
            attached.predicate = True
        elif part in ("名詞", "動詞", "形容詞", "形状詞", "接尾辞") or normal == "最も":
            predicate = part in ("動詞", "形容詞")
            if normal in lexicon().stop or (predicate and in_idiom):
                return
            if names_body and attached and not attached.figure and attached.name in ("", "?"):
                attached.name = "一般"  # 気象庁: a body's name made of ordinary words
            self.add(Term(surface, normal, start, start + len(surface), name, None, synonyms, predicate, alias=alias))


def _entry(morpheme: Any) -> _Entry:
    """Remembered, because reading a word out of Sudachi takes longer than finding it."""
    word = morpheme.word_id(), morpheme.surface()
    if not (entry := _entries.get(word)):
        surface, normal, tags = word[1], morpheme.normalized_form(), morpheme.part_of_speech()
        name = tags[2] if tags[1] == "固有名詞" else ""
        if not name and _KATAKANA.fullmatch(surface):
            name = "一般" if morpheme.is_oov() else "?"
        synonyms = frozenset([*map(str, morpheme.synonym_group_ids()), *lexicon().groups.get(normal, ())])
        alias = morpheme.reading_form() if tags[1] == "普通名詞" and not name else ""
        entry = _Entry(surface, normal, tags[0], name, synonyms, alias, bool(_BODY_SUFFIX.fullmatch(surface)))
        if len(_entries) < _MAX_ENTRIES:
            _entries[word] = entry
    return entry


def normalised(text: str) -> str:
    return " ".join(folded(text.encode(errors="replace").decode()).split())


def terms_of(sentence: str) -> list[Term]:
    text = normalised(sentence[:MAX_SENTENCE_CHARS])[: 2 * MAX_SENTENCE_CHARS]
    text = _NUMBER_ONE.sub(lambda found: "世界1位" if found[1] else "全国1位", text)
    morphemes = {m.begin(): m for m in tokenizer().tokenize(text)} if _JAPANESE.search(text) else {}
    pieces = {piece.start(): piece for piece in _PIECE.finditer(text)}
    figures = {figure.start: figure for figure in figures_in(text) if not _inside_word(figure, text, morphemes)}
    idioms = {at for found in _NOT_DENYING_JA.finditer(text) for at in range(*found.span())} if morphemes else set()
    reader = _Reader(text)
    done = 0
    for start in sorted({*morphemes, *pieces, *figures}):
        if start < done:
            continue
        if figure := figures.get(start):
            reader.figure(figure)
            done = figure.end
        elif piece := pieces.get(start):
            reader.word(piece[0], start) if piece["word"] else reader.pause()
            done = piece.end()
        elif _JAPANESE.match(text, start):
            reader.morpheme(_entry(morphemes[start]), start, in_idiom=start in idioms)
    _add_initials(reader.terms, text)
    return reader.terms


def _add_initials(terms: list[Term], text: str) -> None:
    runs: list[list[Term]] = []
    for term in terms:
        if term.name and term.text.isascii():
            if runs and text[runs[-1][-1].end : term.start] in (" ", " of ", " and ", " for ", " on ", " of the "):
                runs[-1].append(term)
            else:
                runs.append([term])
    for run in runs:
        for term in run if len(run) > 1 else ():
            term.alias = "".join(part.key[0] for part in run)
            term.name = "latin"


def _inside_word(figure: Figure, text: str, morphemes: dict[int, Any]) -> bool:
    """四日市 and 十分 only look like figures, and "first" is seldom a count."""
    written = text[figure.start : figure.end]
    if written.lower() in ("one", "first", "一つ"):
        return True
    if not written or written[0] not in "〇一二三四五六七八九十百千":
        return False
    first = morphemes.get(figure.start)
    return first is None or (first.part_of_speech()[1] != "数詞" and figure.kind not in ("people", "month"))
