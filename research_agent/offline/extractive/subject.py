"""Telling a passage about the question's subject from one that only mentions it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import PurePath

from research_agent.offline.extractive.topic import Topic, keywords_of
from research_agent.text.plain import folded
from research_agent.text.sentences import split_sentences
from research_agent.types import Passage

_PREFECTURE = re.compile("[一-鿿]{2}県|北海道|東京都|京都府|大阪府")
_ENGLISH_OPENING = 40
_SITE_NAME = re.compile(r"\s*[|｜].*|\s+[-–—]\s+.*")
_READING = re.compile(r"[（(][ぁ-ゖー／・、 ]+[）)]")


def on_subject(
    topic: Topic, candidates: Sequence[Passage], passages: Sequence[Passage], found_by_search: Collection[str] = ()
) -> list[Passage]:
    """The `candidates` about a name in the question. `passages` are all that is known of their sources."""
    if not topic.names:
        return list(candidates)

    def named(text: str) -> bool:
        return any(name.is_in(text) for name in topic.names)

    about = {p.url for p in candidates if named(f"{p.title}\n{PurePath(p.url).stem}")}
    openings = (p for p in passages if p.position == 0 and not _PREFECTURE.search(p.title))
    about |= {p.url for p in openings if named("".join(split_sentences(p.text)[:1]))}
    # A search for the subject found it, it names the subject, and its title names no other.
    about |= {
        p.url
        for p in candidates
        if p.url in found_by_search and named(p.text) and not (_has_name(p.title) if about else strays_from(topic, p))
    }
    asks_of_prefecture = _PREFECTURE.search(topic.question)

    def fits(passage: Passage) -> bool:
        if named(passage.heading):
            return True
        if passage.url in about:
            elsewhere = asks_of_prefecture and _PREFECTURE.search(f"{passage.heading} {passage.text}")
            return not elsewhere or named(passage.text)
        if about and asks_of_prefecture and _PREFECTURE.search(passage.title):
            return any(passage.text.startswith(name.word) for name in topic.names)
        if about and _has_name(passage.title):
            return _speaks_of(topic, passage.text)
        return named(passage.text)

    return list(filter(fits, candidates))


def with_subject(topic: Topic, passages: Sequence[Passage]) -> Topic:
    """A question that names nothing, such as 「台風の仕組み」, is about that word of it which is a source's title."""
    if topic.names or topic.pointed:
        return topic
    titles = {folded(title_of(passage)).lower() for passage in passages}
    keywords = (replace(each, is_name=each.word.lower() in titles and not each.related) for each in topic.keywords)
    return replace(topic, keywords=tuple(keywords))


def strays_from(topic: Topic, passage: Passage) -> bool:
    """Whether it lies deep in an article on something else, where only what names the subject is about it."""
    labels = f"{passage.title}\n{passage.heading}"
    return bool(passage.position) and _has_name(passage.title) and not any(name.is_in(labels) for name in topic.names)


def title_of(passage: Passage) -> str:
    """Without the name of its site, or the extension of its file."""
    path = PurePath(passage.url)
    title = passage.title.removesuffix(f" ({path.stem})")
    return path.stem if title == path.name else _READING.sub("", _SITE_NAME.sub("", title))


def _has_name(title: str) -> bool:
    return any(keyword.is_name for keyword in keywords_of(title))


def _speaks_of(topic: Topic, text: str) -> bool:
    """In an article on something else: 「北海道を代表する名産品」 does, 「米は北海道に次ぐ名産地」 does not."""
    for name in topic.names:
        if name.is_in(text[: _ENGLISH_OPENING if name.word.isascii() else len(name.word)]):
            return True
        owning = re.compile(
            f"{re.escape(name.word)}(?:[都府県市町村]?(?:の|産|は|では|を代表)|['’]s)|(?:in|of) {re.escape(name.word)}"
        )
        for sentence in filter(owning.search, split_sentences(text)):
            if any(keyword.is_touched_in(sentence) for keyword in topic.aspects):
                return True
    return False
