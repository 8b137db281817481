"""Choosing, by shared words, the passages that bear on a question."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from research_agent.documents.search.ranking import score_passages
from research_agent.offline.extractive.sentence_forms import is_sentence, is_site_talk
from research_agent.offline.extractive.subject import on_subject
from research_agent.offline.extractive.topic import Topic
from research_agent.reports.prose import fingerprint
from research_agent.reports.select import by_source, from_the_top
from research_agent.types import Passage

CANDIDATES = 80
_PLANNED_WEIGHT = 0.8
_RELATED_WEIGHT = 0.7
_FLOOR = 0.12
_OFF_SUBJECT_WEIGHT = 0.75
_LEAD_BONUS = 0.3
_SAME_PLACE_WEIGHT = 0.87

Scores = dict[Passage, float]


def select_passages(
    topic: Topic,
    passages: Sequence[Passage],
    queries: Sequence[str] = (),
    found_by_search: Collection[str] = (),
) -> list[Passage]:
    """The passages that bear on `topic`, best first and without repeats; none if the sources are about other things.

    A search engine chose the pages in `found_by_search`, so fewer shared words are asked of them.
    """
    passages = [kept for passage in passages if (kept := _without_site_talk(passage)).text]
    scores = _scores(topic, passages, queries)
    best = _best(scores)
    related = {url for url, own in by_source(best).items() if _is_related(topic, own, url in found_by_search)}
    if not related:
        return []
    if topic.pointed:
        # A passage may answer in other words than the question's, so none is ruled out by its source.
        off = set(best) - set(on_subject(topic, best, passages))
        weighed = {p: score * (_OFF_SUBJECT_WEIGHT if p in off else 1) for p, score in scores.items()}
        return without_repeats(topic, _best(weighed))
    candidates = _best({passage: score for passage, score in scores.items() if passage.url in related})
    fitting = set(on_subject(topic, candidates, passages, found_by_search))
    candidates = [passage for passage in candidates if passage in fitting]
    direct = [p for p in candidates if not topic.aspects or any(k.is_touched_in(labelled(p)) for k in topic.aspects)]
    rest = [p for p in candidates if p not in direct and (p.url in found_by_search or p.position == 0)]
    return without_repeats(topic, [*_spread(direct, scores), *_spread(rest, scores)])


def main_content(passages: Sequence[Passage]) -> list[Passage]:
    """Each page from its top, in turns: the first passage of every section, then the later ones, then tables."""
    passages = [kept for passage in passages if (kept := _without_site_talk(passage)).text]
    return without_repeats(Topic("", (), False, False), sorted(from_the_top(passages), key=_is_table)[:CANDIDATES])


def without_repeats(topic: Topic, passages: Iterable[Passage]) -> list[Passage]:
    def repeats(text: str, other: str) -> bool:
        return fingerprint(text).repeats(fingerprint(other)) and all(
            keyword.is_in(other) for keyword in topic.keywords if keyword.is_in(text)
        )

    kept: list[Passage] = []
    for passage in passages:
        if not any(repeats(passage.text, other.text) for other in kept):
            kept.append(passage)
    return kept


def labelled(passage: Passage) -> str:
    return f"{passage.title}\n{passage.heading}\n{passage.text}"


def _is_table(passage: Passage) -> bool:
    return not any(map(is_sentence, passage.text.split("\n")))


def _without_site_talk(passage: Passage) -> Passage:
    """The passage without such lines at its ends, so that it is still one stretch of the page."""
    lines = passage.text.split("\n")
    kept = [n for n, line in enumerate(lines) if not all(map(is_site_talk, line.removesuffix("。").split("。")))]
    return replace(passage, text="\n".join(lines[kept[0] : kept[-1] + 1]) if kept else "")


def _scores(topic: Topic, passages: Sequence[Passage], queries: Sequence[str]) -> Scores:
    def relative(query: str, weight: float) -> list[float]:
        scores = score_passages(query, passages)
        best = max(scores, default=0) or 1
        return [weight * score / best for score in scores]

    asked = relative(topic.question, 1)
    related = relative(topic.related, 0.15 if topic.pointed else _RELATED_WEIGHT)
    planned = [relative(query, _PLANNED_WEIGHT / 2 if topic.pointed else _PLANNED_WEIGHT) for query in queries]
    return {
        passage: score
        for n, passage in enumerate(passages)
        if (score := asked[n] + related[n] + max((each[n] for each in planned), default=0))
    }


def _best(scores: Scores) -> list[Passage]:
    floor = _FLOOR * max(scores.values(), default=0)
    return [p for p in sorted(scores, key=lambda p: -scores[p]) if scores[p] >= floor][:CANDIDATES]


def _is_related(topic: Topic, passages: Sequence[Passage], found_by_search: bool) -> bool:
    """Whether a source's best passages have enough of the question's words between them."""
    texts = [labelled(passage) for passage in passages[:8]]
    touched = [keyword for keyword in topic.keywords if any(map(keyword.is_touched_in, texts))]
    # Verbs are so freely paraphrased that a missing one says nothing.
    asked = [keyword for keyword in topic.keywords if keyword in touched or not keyword.is_verb]
    if len(asked) > 2:
        return len(touched) >= max(2, len(asked) / 3)
    return bool(touched) and (touched == asked or (found_by_search and touched == (topic.names or asked)[:1]))


def _spread(passages: Sequence[Passage], scores: Scores) -> list[Passage]:
    """In an order that favours the top of a page, and sources and sections that have not been heard yet."""
    worth = {passage: scores[passage] * (1 + _LEAD_BONUS / (1 + passage.position)) for passage in passages}
    taken: Counter[str | tuple[str, str]] = Counter()
    for passage in sorted(worth, key=lambda passage: -worth[passage]):
        section = passage.url, passage.heading
        worth[passage] *= _SAME_PLACE_WEIGHT ** (taken[passage.url] + taken[section])
        taken.update([passage.url, section])
    return sorted(worth, key=lambda passage: -worth[passage])
