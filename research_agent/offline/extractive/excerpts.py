"""Choosing the sources' own sentences that answer a question, or survey a topic, and can stand alone."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from research_agent.documents.readers.lines import Row, read_lines
from research_agent.documents.search.ranking import score_passages
from research_agent.offline.extractive.figures import figures_differ, has_figure
from research_agent.offline.extractive.relevance import labelled
from research_agent.offline.extractive.sentence_forms import is_dangling, is_sentence, is_site_talk
from research_agent.offline.extractive.subject import on_subject, strays_from
from research_agent.offline.extractive.topic import Topic
from research_agent.reports.prose import fingerprint, without_footnotes
from research_agent.text.sentences import split_sentences
from research_agent.types import Passage

_EXCERPT_BYTES = 420
_LONGEST_LEAD_IN = 2
# In a longer question the other words tell passages apart, and its names may be incidental.
_SHORT_QUESTION = 4
_TURN = 6
_FROM_FEW_SOURCES = 10
_SUPPORTING_EXCERPTS = 3
_NEAREST = 5
_QUOTED_NAME = re.compile("「([^「」、。]{2,15})」")
_ASKED_ABOUT = re.compile("[ァ-ー一-鿿]{2,8}は")
_ALSO = re.compile("^(?:また|さらに|なお)、")
# Bullets, and the key before a JSON value.
_BULLET = re.compile(r"^(?:[-*+] |[・●■◆※] ?|[a-z][A-Za-z_.]{0,30}: )")


@dataclass(frozen=True)
class Excerpt:
    """Sentences of one paragraph that can be understood without the rest. `key` is the one they were chosen for."""

    passage: Passage
    sentences: tuple[str, ...]
    key: str

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    @property
    def in_its_place(self) -> str:
        return f"{self.passage.heading}\n{self.text}"

    @property
    def in_context(self) -> str:
        return f"{self.passage.title}\n{self.in_its_place}"


def answering_excerpts(topic: Topic, passages: Sequence[Passage]) -> tuple[list[Excerpt], list[Excerpt]]:
    """The best answer to a pointed question with any that give another figure; then those that add to it."""
    if len(topic.keywords) <= _SHORT_QUESTION:
        passages = on_subject(topic, passages, passages) or passages
    options = [
        (rank, _excerpt(passage, paragraph, n))
        for rank, passage in enumerate(passages[:12])
        for paragraph in _paragraphs(passage)
        for n, sentence in enumerate(paragraph)
        if not is_site_talk(sentence) and sentence != passage.heading and not sentence.endswith(("?", "？"))
    ]
    scores = score_passages(topic.question, [Passage("", "", excerpt.key) for _, excerpt in options])
    best = max(scores, default=0) or 1
    asked = _ASKED_ABOUT.findall(topic.question)[-1:]

    def echoes(excerpt: Excerpt) -> bool:
        """「県庁所在地は？」 is answered by 「県庁所在地は…」."""
        return any(words in excerpt.key for words in asked)

    worth = {
        excerpt: (score / best + topic.coverage(excerpt.in_context) + 0.8 / (1 + rank) + 0.6 * echoes(excerpt))
        * (0.6 if topic.wants_figure and not has_figure(excerpt.key) else 1)
        * (1 if is_sentence(excerpt.key) else 0.8)
        for (rank, excerpt), score in zip(options, scores, strict=True)
        if score
    }
    ranked = sorted(worth, key=lambda excerpt: -worth[excerpt])
    if not ranked:
        return [], []
    answers, covered = ranked[:1], topic.coverage(ranked[0].in_context)
    for excerpt in ranked[1:] if topic.wants_figure else []:
        if topic.coverage(excerpt.in_context) >= covered and all(
            excerpt.passage.url != answer.passage.url and figures_differ(excerpt.key, answer.key) for answer in answers
        ):
            answers.append(excerpt)
    close = [e for e in ranked if worth[e] >= 0.55 * worth[ranked[0]] and is_sentence(e.key)]
    return answers[:3], _distinct([*answers[:3], *close])[len(answers[:3]) :][:_SUPPORTING_EXCERPTS]


def survey_excerpts(topic: Topic, passages: Sequence[Passage], limit: int) -> list[Excerpt]:
    """One excerpt for each paragraph that bears on a broad question. Lists and tables serve where there is no prose."""
    if not any(keyword.is_touched_in(labelled(passage)) for passage in passages for keyword in topic.aspects):
        topic = replace(topic, keywords=tuple(topic.names))

    def paragraphs(passage: Passage) -> list[list[str]]:
        own, needed = list(_paragraphs(passage)), topic.names if strays_from(topic, passage) else []
        return [each for each in own if any(name.is_in("".join(each)) for name in needed)] or own

    # A passage's first excerpt goes before the second of the next few, so that no list or table crowds out the rest.
    turns = [
        (rank + _TURN * n, excerpt)
        for rank, passage in enumerate(passages)
        for n, excerpt in enumerate(filter(None, (_summary(topic, passage, each) for each in paragraphs(passage))))
    ]
    excerpts = _distinct([excerpt for _, excerpt in sorted(turns, key=lambda turn: turn[0])], 3 * limit)
    excerpts = _new_names_first(excerpts)
    if len({excerpt.passage.url for excerpt in excerpts}) < 3:
        limit = min(limit, max(_FROM_FEW_SOURCES, limit // 2))
    direct = [excerpt for excerpt in excerpts if _is_on_topic(topic, excerpt)]
    if excerpts:
        return (direct or excerpts[:_NEAREST])[:limit]
    lines = [
        _excerpt(passage, paragraph, n)
        for passage in passages
        for paragraph in _paragraphs(passage)
        for n in range(len(paragraph))
    ]
    matching = [line for line in lines if topic.coverage(line.key)] or lines
    return _distinct([line for line in matching if not is_site_talk(line.key)], 2 * limit)


def _is_on_topic(topic: Topic, excerpt: Excerpt) -> bool:
    """By its headings, by a word that was asked, or by a hint of one beside the subject's name."""
    labels = f"{excerpt.passage.title}\n{excerpt.passage.heading}"
    named = not topic.names or any(name.is_in(excerpt.text) for name in topic.names) or excerpt.passage.position == 0
    return not topic.aspects or any(
        keyword.is_touched_in(labels) or (keyword.is_touched_in if named else keyword.is_meant_in)(excerpt.text)
        for keyword in topic.aspects
    )


def _paragraphs(passage: Passage) -> Iterator[list[str]]:
    for line in read_lines(passage.text):
        if isinstance(line, Row):
            # Of the row 「豚丼 | 十勝 | 豚丼は…。」, the cell that is a sentence about the first says it all.
            prose = [cell for cell in line.cells[1:] if line.cells[0] in cell and is_sentence(cell)]
            yield split_sentences(prose[0]) if prose else [line.labelled]
        elif sentences := [s for s in split_sentences(_BULLET.sub("", line)) if without_footnotes(s)]:
            yield sentences


def _excerpt(passage: Passage, paragraph: Sequence[str], n: int) -> Excerpt:
    """Sentence `n`, after those that it leans on."""
    start = n
    while start > max(n - _LONGEST_LEAD_IN, 0) and is_dangling(paragraph[start]):
        start -= 1
    return Excerpt(passage, tuple(paragraph[start : n + 1]), paragraph[n])


def _summary(topic: Topic, passage: Passage, paragraph: Sequence[str]) -> Excerpt | None:
    """The paragraph's most telling sentence, with the one that names its subject and as many more as are brief."""
    paragraph = [_standing_alone(topic, sentence) for sentence in paragraph]
    options = {
        n: excerpt
        for n in range(len(paragraph))
        if all(map(is_sentence, (excerpt := _excerpt(passage, paragraph, n)).sentences))
        and not is_dangling(excerpt.sentences[0])
    }
    if not options:
        return None
    name = _main_name(paragraph)

    def worth(n: int) -> float:
        sentence = paragraph[n]
        asked = sum(keyword.is_in(sentence) + keyword.is_touched_in(sentence) for keyword in topic.aspects)
        named = any(keyword.is_in(sentence) for keyword in topic.names)
        return asked + 0.5 * named + (n == 0) + bool(name and name in sentence) - _size(options[n].text) / 1200

    key = max(options, key=worth)
    chosen = set(range(key + 1 - len(options[key].sentences), key + 1))
    if name and name not in options[key].text:
        naming = next((n for n in options if name in paragraph[n]), key)
        # The name must come first, or the excerpt opens on something unknown.
        chosen = set(range(naming + 1 - len(options[naming].sentences), naming + 1)) | (
            chosen if naming < key else set()
        )
        key = max(key, naming)
    elif not name and 0 in options and not any(k.is_in(options[key].text) for k in topic.keywords):
        chosen.add(0)
    # A paragraph that is on the topic as a whole is worth reading on in; one that touches it in passing is not.
    throughout = not topic.aspects or any(k.is_touched_in(f"{passage.title}\n{passage.heading}") for k in topic.aspects)
    for n in range(max(chosen) + 1, len(paragraph)):
        fits = _size("".join(paragraph[m] for m in [*chosen, n])) <= _EXCERPT_BYTES
        on_topic = throughout or any(keyword.is_touched_in(paragraph[n]) for keyword in topic.aspects)
        if not (fits and on_topic and is_sentence(paragraph[n])):
            break
        chosen.add(n)
    return Excerpt(passage, tuple(paragraph[n] for n in sorted(chosen)), paragraph[key])


def _standing_alone(topic: Topic, sentence: str) -> str:
    """「また、静岡茶も盛んである。」 has all of the question's words, and needs nothing before it but for its また."""
    rest = _ALSO.sub("", sentence)
    return rest if rest != sentence and topic.names and topic.coverage(rest) == 1 else sentence


def _main_name(paragraph: Sequence[str]) -> str:
    """The quoted name that the paragraph keeps coming back to, if there is one."""
    text = "".join(paragraph)
    counts = Counter({name: text.count(name) for name in _QUOTED_NAME.findall(text)})
    return next((name for name, count in counts.most_common(1) if count > 1 or len(counts) == 1), "")


def _new_names_first(excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    """A second word on one dish or place matters less than a first on another."""
    seen: set[str] = set()
    again = []
    for excerpt in excerpts:
        names = set(_QUOTED_NAME.findall(excerpt.text))
        again += [excerpt] if names & seen and not has_figure(excerpt.key) else []
        seen |= names
    return sorted(excerpts, key=again.__contains__)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _distinct(excerpts: Sequence[Excerpt], limit: int = 20) -> list[Excerpt]:
    kept: list[Excerpt] = []
    for excerpt in excerpts:
        own = fingerprint(excerpt.key)
        if len(kept) < limit and not any(
            own.repeats(fingerprint(other.text))
            or excerpt.sentences[0] in other.sentences
            or other.key in excerpt.sentences
            for other in kept
        ):
            kept.append(excerpt)
    return kept
