"""The writer that needs no model: excerpts under headings, each sentence its own proof."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby

from research_agent.reports.excerpts import Excerpt
from research_agent.reports.prose import is_sentence, without_footnotes
from research_agent.reports.report import Block, Sentence
from research_agent.reports.topic import Topic
from research_agent.text.plain import shorten
from research_agent.types import Claim

_HEADING_CHARS = 80


def answer_blocks(topic: Topic, excerpts: Sequence[Excerpt], numbers: Mapping[str, int], heading: str) -> list[Block]:
    """The excerpts in their order. Where one does not say what it is about, its source's headings do."""
    blocks = [Block("heading", heading)] if excerpts else []
    unclear = any(not is_sentence(e.key) or not all(name.is_in(e.text) for name in topic.names) for e in excerpts)
    for place, group in groupby(excerpts, key=lambda excerpt: (excerpt.passage.title, excerpt.passage.heading)):
        if unclear and any(place):
            blocks.append(Block("heading", _heading(" / ".join(dict.fromkeys(filter(None, place)))), 3))
        blocks += [_item(excerpt, numbers) for excerpt in group]
    return blocks


def survey_blocks(excerpts: Sequence[Excerpt], numbers: Mapping[str, int], untitled: str) -> list[Block]:
    """A section for each source, in the source's own order; its subheadings are kept where they add something."""
    blocks = []
    ordered = sorted(excerpts, key=lambda e: (numbers[e.passage.url], e.passage.position, e.passage.text.find(e.key)))
    for _, group in groupby(ordered, key=lambda excerpt: excerpt.passage.url):
        own = list(group)
        title = heading = own[0].passage.title
        blocks.append(Block("heading", _heading(title) or untitled))
        subheaded = any(map(_needs_its_heading, own))
        for excerpt in own:
            label = excerpt.passage.heading
            if subheaded and label and label != heading and (label not in title or heading != title):
                heading = label
                blocks.append(Block("heading", _heading(label), 3))
            blocks.append(_item(excerpt, numbers))
    return blocks


def _needs_its_heading(excerpt: Excerpt) -> bool:
    heading = excerpt.passage.heading
    if heading in excerpt.passage.title:
        return False
    if ", " in heading:  # the header of a table
        return ", " in excerpt.key
    return not any(part in excerpt.text for part in re.split("[と・]| and ", heading))


def _heading(text: str) -> str:
    return shorten(without_footnotes(text), _HEADING_CHARS)


def _item(excerpt: Excerpt, numbers: Mapping[str, int]) -> Block:
    url, page = excerpt.passage.url, excerpt.passage.page
    claims = (Claim(without_footnotes(quote), "supported", url, quote) for quote in excerpt.sentences)
    return Block("item", sentences=tuple(Sentence(claim, (numbers[url],), page) for claim in claims))
