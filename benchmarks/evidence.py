"""Evidence recall: how often the text around a question's answer reaches the writer.

    python benchmarks/evidence.py SQUAD_FILE [--questions 300] [--seed 1] [--pages 5]

Each question gets its own article and others from the file, three to a page. The real pipeline runs on them at
`quick` depth with a model that replies nothing, and again with no model.
"""

import argparse
import json
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from research_agent.offline.extractive import report as extractive
from research_agent.reports import pipeline
from research_agent.reports.report import Report
from research_agent.reports.request import ReportRequest
from research_agent.text.plain import squash
from research_agent.types import Document, Hit, Passage, SearchScope, Skipped

T = TypeVar("T")
ARTICLES_PER_PAGE = 3
CONTEXT_CHARS = 10


@dataclass
class Pages:
    """A `ReportSteps` whose search finds every page, and whose model only records what it is sent."""

    documents: list[Document]
    has_model: bool
    has_web: bool = True
    has_documents: bool = False
    prompt_tokens: int = 100_000
    prompt_chars: int = 60_000
    cut_short: None = None
    prompts: list[str] = field(default_factory=list)

    def search(self, query: str, scope: SearchScope) -> list[Hit]:
        return [Hit(document.title, document.url, "") for document in self.documents]

    def read(self, url: str, scope: SearchScope) -> Document:
        return next(document for document in self.documents if document.url == url)

    def local_passages(self, query: str, limit: int) -> list[Passage]:
        return []

    def unreadable_documents(self) -> list[Skipped]:
        return []

    def ask_whole(self, name: str, instructions: str, material: str, **options: object) -> tuple[str, bool]:
        self.prompts.append(f"{instructions}\n{material}")
        return "", False

    def remember(self, name: str, kind: type[T], work: Callable[[], T]) -> T:
        return work()

    def note(self, progress: str) -> None:
        pass

    def today(self) -> str:
        return "2026-01-01"


@dataclass(frozen=True)
class Case:
    question: str
    answer: str
    around_answer: str
    documents: list[Document]


def _text(paragraph: dict[str, Any]) -> str:
    """JSQuAD puts the article's title and " [SEP] " before each paragraph."""
    return " ".join(str(paragraph["context"]).split(" [SEP] ")[-1].split("\n"))


def cases(articles: list[dict[str, Any]], seed: int, pages: int) -> Iterator[Case]:
    chance = random.Random(seed)
    while True:
        chosen = chance.sample(articles, min(pages * ARTICLES_PER_PAGE, len(articles)))
        paragraph = chance.choice(chosen[0]["paragraphs"])
        asked = chance.choice(paragraph["qas"])
        if not asked["answers"]:
            continue
        answer, text = asked["answers"][0], _text(paragraph)
        start = answer["answer_start"] - (len(paragraph["context"]) - len(text))
        if start < 0:
            continue
        end = start + len(answer["text"])
        before = text[:start].replace(". ", "。").split("。")[-1][-CONTEXT_CHARS:]
        after = text[end:].replace(". ", "。").split("。")[0][:CONTEXT_CHARS]
        chance.shuffle(chosen)
        documents = [
            Document(
                f"https://page{n}.test/",
                " / ".join(article["title"].replace("_", " ") for article in chosen[n::pages]),
                "\n".join(_text(each) for article in chosen[n::pages] for each in article["paragraphs"]),
            )
            for n in range(pages)
        ]
        yield Case(asked["question"], squash(answer["text"]), squash(before + answer["text"] + after), documents)


def _first_item(report: Report) -> str:
    first = next((block for block in report.body if block.sentences), None)
    return squash("".join(sentence.claim.text for sentence in first.sentences)) if first else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, help="questions in SQuAD format, such as JSQuAD or XQuAD")
    parser.add_argument("--questions", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pages", type=int, default=5)
    parser.add_argument("--misses", action="store_true", help="print each question whose evidence was missed")
    options = parser.parse_args()

    stream = cases(json.loads(options.file.read_text("utf-8"))["data"], options.seed, options.pages)
    recalled = first = anywhere = longest = 0
    for _ in range(options.questions):
        case = next(stream)
        pages = Pages(case.documents, has_model=True)
        pipeline.write_report(ReportRequest(case.question, depth="quick"), pages)
        found = any(case.around_answer in squash(prompt) for prompt in pages.prompts)
        recalled += found
        longest = max(longest, sum(map(len, pages.prompts)))
        if options.misses and not found:
            print(f"missed: {case.question} ({case.around_answer}; {sum(map(len, pages.prompts))} characters)")
        report = extractive.write_report(ReportRequest(case.question), Pages(case.documents, has_model=False))
        first += case.answer in _first_item(report)
        anywhere += any(case.answer in squash(claim.text) for claim in report.claims)

    total = options.questions
    print(f"evidence reached the writer: {recalled} of {total} ({recalled / total:.1%})")
    print(f"most prompt characters for the writer: {longest}")
    print(f"with no model, answer in the first item: {first / total:.1%}; in the report: {anywhere / total:.1%}")


if __name__ == "__main__":
    main()
