"""Excerpts under headings that name their topics."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import PurePath

from research_agent.documents.search.passages import HEADING_SEPARATOR
from research_agent.offline.extractive.excerpts import Excerpt
from research_agent.offline.extractive.sentence_forms import is_sentence
from research_agent.offline.extractive.subject import title_of
from research_agent.offline.extractive.topic import Topic
from research_agent.reports.prose import without_footnotes
from research_agent.reports.quotations import quotation
from research_agent.reports.report import Block
from research_agent.text.plain import shorten, squash
from research_agent.text.terms import terms
from research_agent.types import Passage

_HEADING_CHARS = 80


def items(excerpts: Sequence[Excerpt], numbers: Mapping[str, int]) -> list[Block]:
    return [quotation(excerpt.passage, excerpt.sentences, numbers) for excerpt in excerpts]


def answer_blocks(topic: Topic, excerpts: Sequence[Excerpt], numbers: Mapping[str, int], heading: str) -> list[Block]:
    """The excerpts in their order. Where one does not say what it is about, its source's headings do."""
    blocks = [Block("heading", heading)] if excerpts else []
    unclear = any(not is_sentence(e.key) or not all(name.is_in(e.text) for name in topic.names) for e in excerpts)
    for place, group in groupby(excerpts, key=lambda excerpt: (title_of(excerpt.passage), *_headings(excerpt.passage))):
        if unclear and any(place):
            blocks.append(Block("heading", _shown(" / ".join(dict.fromkeys(filter(None, place)))), 3))
        blocks += items(list(group), numbers)
    return blocks


def survey_blocks(topic: Topic, excerpts: Sequence[Excerpt], numbers: Mapping[str, int], others: str) -> list[Block]:
    """A section for each topic, whichever sources speak of it. What has none comes last, under `others`."""
    ordered = sorted(excerpts, key=lambda e: (numbers[e.passage.url], e.passage.position, e.passage.text.find(e.key)))
    # A heading that many pages share is their site's template.
    uses = Counter(heading for _, heading in {(e.passage.url, h) for e in excerpts for h in _headings(e.passage)})
    sections: dict[str, list[tuple[str, Excerpt]]] = defaultdict(list)
    for _, group in groupby(ordered, key=lambda excerpt: excerpt.passage.url):
        own = list(group)
        title = _topic_of_source(topic, own)
        for excerpt in own:
            headings = [h for h in _headings(excerpt.passage) if uses[h] < 3 or not title]
            first, *rest = [*filter(None, [title]), *(h for h in headings if not _is_the_question(topic, h))] or [""]
            sections[first].append((rest[-1] if rest else "", excerpt))
    blocks = []
    for heading in sorted(sections, key=lambda heading: not heading):
        if heading or len(sections) > 1:
            blocks.append(Block("heading", _shown(heading) or others))
        subheaded = any(_needs_its_heading(label, excerpt) for label, excerpt in sections[heading])
        for label, labelled in groupby(sections[heading], key=lambda pair: pair[0]):
            blocks += [Block("heading", _shown(label), 3)] if subheaded and label else []
            blocks += items([excerpt for _, excerpt in labelled], numbers)
    return blocks


def _topic_of_source(topic: Topic, excerpts: Sequence[Excerpt]) -> str:
    """Its title without the question's subject. A file's name is a topic only if its words are the text's."""
    passage = excerpts[0].passage
    words = title_of(passage).split(" ")
    if not passage.title.isascii():
        words = [word for word in words if not _is_the_question(topic, word)]
    title = " ".join(words)
    said = set(terms(" ".join([topic.question, *(excerpt.in_its_place for excerpt in excerpts)])))
    if PurePath(passage.url).stem in title and "://" not in passage.url and said.isdisjoint(terms(title)):
        return ""
    return "" if _is_the_question(topic, title) else title


def _is_the_question(topic: Topic, label: str) -> bool:
    """Whether it adds nothing to the report's title."""
    return squash(label).rstrip("都府県市") in squash(topic.question)


def _headings(passage: Passage) -> list[str]:
    return [heading for heading in passage.heading.split(HEADING_SEPARATOR) if heading not in passage.title]


def _needs_its_heading(label: str, excerpt: Excerpt) -> bool:
    return not any(part in excerpt.text for part in re.split("[と・]| and ", label))


def _shown(heading: str) -> str:
    return shorten(without_footnotes(heading), _HEADING_CHARS)
