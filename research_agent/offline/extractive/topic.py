"""What a question asks: its key words, the names in it, and whether it wants one fact or a survey."""

import functools
import re
from dataclasses import dataclass, replace

from research_agent.offline.extractive.related import Kin, kin_of
from research_agent.text.plain import folded
from research_agent.text.terms import terms
from research_agent.text.words import morphemes

MAX_QUESTION_CHARS = 1000
_JAPANESE = re.compile("[ぁ-ヿ㐀-鿿]")
_WORD = re.compile(r"[^\W_]+(?:['’][a-z]+)?")
# These say how to answer, not what about.
_REQUEST = re.compile(
    r"まとめ(?:て|る)?|要約|要点|概要|説明|解説|紹介|調査|詳しく|簡単に|簡潔に|レポート|一覧|情報|内容|最新|おすすめ|主な|代表的|有名"
    r"|知りたい|読んで|(?:この|これらの)(?:ページ|記事|サイト|資料|文書|書類|ファイル|フォルダー?|PDF)"
    r"|\A(?:資料|文書|書類|ドキュメント)(?=\Z|を(?:要約|まとめ|読)|の(?:要[約点]|概要|内容))"
    r"|\b(?:summar\w+|overview|explain|describe|research|report|information|latest|brief\w*|list|main|famous|best"
    r"|read|look up|find out|(?:this|these|my|the(?= \w+\W*\Z)) (?:page|article|document|doc|file|pdf)s?)\b",
    re.IGNORECASE,
)
# Japanese pages on Japan seldom say so.
_GOES_UNSAID = ("日本", "全国")
_ASKS_FIGURE = re.compile(
    r"いくつ|いくら|いつ(?!も)|ど[のれ][くぐ]らい|どれだけ|何[年月日時人個回歳位台本件円％%割倍度万キメトパ]"
    r"|(?:[量数率額]|人口|面積|標高|価格|値段|料金|[高長深広重]さ)(?:は|を|について|[?？。\s]*$)"
    r"|\b(?:how (?:many|much|long|old|tall|high|far|big|large)|^when|what (?:year|percent\w*)|population|price)\b",
    re.IGNORECASE,
)
_ASKS_FACT = re.compile(r"誰|だれ|どこ|どちら|どれ|なぜ|\b(?:who|whom|whose|where|which|why)\b", re.IGNORECASE)
_IS_QUESTION = re.compile(r"[?？]|何|[かは][。\s]*$|^(?:what|how|is|are|was|does|did|can)\b", re.IGNORECASE)
_ASKS_SURVEY = re.compile(r"とは[?？。\s]*$|どんな|どのような|特徴|^what (?:is|are) \S+$", re.IGNORECASE)


@dataclass(frozen=True)
class Keyword:
    word: str
    term: str
    is_name: bool = False
    is_verb: bool = False
    kin: Kin = Kin()  # noqa: RUF009

    @property
    def related(self) -> tuple[str, ...]:
        return (*self.kin.synonyms, *self.kin.hints)

    def is_in(self, text: str) -> bool:
        # Finding terms is the slow part, so Japanese is first looked for as written; a name has no other form.
        if not self.word.isascii() and len(self.word) > 1:
            found = self.word in _folded(text)
            if found or self.is_name:
                return found
        return _has_term(self.term, text)

    def is_touched_in(self, text: str) -> bool:
        """Whether `text` has the word or a related one."""
        return _has_any(self.related, text) or self.is_in(text)

    def is_meant_in(self, text: str) -> bool:
        """Whether `text` has the word or a synonym."""
        return _has_any(self.kin.synonyms, text) or self.is_in(text)


@dataclass(frozen=True)
class Topic:
    """A `pointed` question has one answer; any other wants breadth."""

    question: str
    keywords: tuple[Keyword, ...]
    pointed: bool
    wants_figure: bool

    @property
    def names(self) -> list[Keyword]:
        return [keyword for keyword in self.keywords if keyword.is_name]

    @property
    def aspects(self) -> list[Keyword]:
        """What is asked about the names."""
        return [keyword for keyword in self.keywords if not keyword.is_name]

    @property
    def related(self) -> str:
        return " ".join(dict.fromkeys(word for keyword in self.keywords for word in keyword.related))

    def phrase(self, keyword: Keyword) -> str:
        """The word as it was asked: 名産品 for 名産."""
        found = re.search(f"(?<![一-鿿])[一-鿿]?{re.escape(keyword.word)}[一-鿿]?(?![一-鿿])", self.question)
        return found[0] if found else keyword.word

    def coverage(self, text: str) -> float:
        """The share of the key words that `text` touches."""
        return sum(keyword.is_touched_in(text) for keyword in self.keywords) / max(len(self.keywords), 1)


def topic_of(question: str) -> Topic:
    question = question[:MAX_QUESTION_CHARS].strip()
    keywords = keywords_of(_REQUEST.sub(" ", question))
    wants_figure = bool(_ASKS_FIGURE.search(question))
    survey = len(keywords) <= 3 and (_ASKS_SURVEY.search(question) or any(len(k.kin.hints) > 2 for k in keywords))
    pointed = wants_figure or bool(_ASKS_FACT.search(question) or (_IS_QUESTION.search(question) and not survey))
    return Topic(question, keywords, pointed and bool(keywords), wants_figure)


@functools.lru_cache(maxsize=1024)
def keywords_of(text: str) -> tuple[Keyword, ...]:
    text = folded(text)
    found = _japanese_words(text) if _JAPANESE.search(text) else _english_words(text)
    keywords: dict[str, Keyword] = {}
    for keyword in found:
        kin = kin_of(keyword.term)
        keywords.setdefault(keyword.term, replace(keyword, is_name=keyword.is_name and not kin.synonyms, kin=kin))
    return tuple(keywords.values())


def _japanese_words(text: str) -> list[Keyword]:
    content, pieces = set(terms(text)), morphemes(text)
    found: list[Keyword] = []
    nouns = {n for n, morpheme in enumerate(pieces) if morpheme.tags[0] in ("名詞", "接尾辞")}
    for n, morpheme in enumerate(pieces):
        word, kind = morpheme.surface, morpheme.tags[0]
        # The 県 of 香川県 and the 半 of 半導体 say little by themselves.
        in_compound = n - 1 in nouns or (n + 1 in nouns and len(pieces[n + 1].surface) > 1)
        is_affix = kind in ("接頭辞", "接尾辞") or (in_compound and len(word) == 1)
        if word.isascii():
            found += [Keyword(word, term, not word.islower() and not word.isdigit()) for term in terms(word)]
        elif len(word) == 1 and n - 1 in nouns and n in nouns and found and found[-1].word == pieces[n - 1].surface[-1]:
            # The dictionary splits a word that it lacks into its kanji.
            whole = pieces[n - 1].surface + word
            found.append(Keyword(whole, whole, found.pop().is_name))
        elif not is_affix and (term := morpheme.normal.lower().replace(" ", "")) in content:
            is_name = morpheme.tags[1] == "固有名詞" and word not in _GOES_UNSAID
            found.append(Keyword(word, term, is_name, is_verb=kind in ("動詞", "形容詞")))
    return found


def _english_words(text: str) -> list[Keyword]:
    words = _WORD.findall(text)
    return [Keyword(re.split("['’]", word)[0], term, word[0].isupper()) for word in words for term in terms(word)]


def _has_any(words: tuple[str, ...], text: str) -> bool:
    return any(_has_term(terms(word)[0], text) if word.isascii() else word in _folded(text) for word in words)


def _has_term(term: str, text: str) -> bool:
    return any(term in _terms_of_line(line) for line in text.split("\n"))


@functools.lru_cache(maxsize=4096)
def _terms_of_line(line: str) -> frozenset[str]:
    return frozenset(terms(line))


@functools.lru_cache(maxsize=1024)
def _folded(text: str) -> str:
    return folded(text)
