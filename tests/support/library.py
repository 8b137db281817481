"""A `ReportSteps` over documents held in memory, for tests of the report pipeline alone."""

import threading

from research_agent.documents.search.passages import split_passages
from research_agent.documents.search.ranking import rank_passages
from research_agent.types import Document, Hit


class Library:
    """Every search finds every page. A page or a reply may be an exception, or a function that is called first.

    `replies` go by the start of a call's name: plan, follow-up, write, section or judge.
    """

    def __init__(self, *, model=False, prompt_chars=20_000, **replies):
        self.has_model, self.prompt_chars, self.replies = model or bool(replies), prompt_chars, replies
        self.hits, self.pages, self.files, self.unreadable, self.hits_for = [], {}, [], [], {}
        self.searches, self.reads, self.calls, self.memory = [], [], [], {}
        self.lock, self.cut_short = threading.Lock(), None

    @property
    def has_web(self):
        return not self.has_documents

    @property
    def has_documents(self):
        return bool(self.files or self.unreadable)

    @property
    def prompts(self):
        return [prompt for _, prompt in self.calls]

    def publish(self, title, text, *, url=None, snippet="", found_by=None):
        url = url or f"https://site{len(self.pages)}.test/article"
        self.pages[url] = Document(url, title, text) if isinstance(text, str) else text
        (self.hits_for.setdefault(found_by, []) if found_by else self.hits).append(Hit(title, url, snippet))
        return url

    def add_file(self, name, text, title=None):
        self.files += split_passages(Document(name, title or name.rsplit(".", 1)[0], text))

    def search(self, query):
        self.searches.append(query)
        return _outcome(self.hits_for.get(query, self.hits))

    def read(self, url):
        self.reads.append(url)
        return _outcome(self.pages[url])

    def local_passages(self, query, limit):
        return rank_passages(query, self.files)[:limit]

    def unreadable_documents(self):
        return self.unreadable

    def ask(self, name, instructions, material, *, max_tokens, live=False, on_text=None):
        with self.lock:
            assert name not in dict(self.calls), "each call has a name of its own"
            self.calls.append((name, f"{instructions}\n{material}"))
        return _outcome(self.replies.get("judge" if "judge" in name else name.split("-")[0], ""), material)

    def remember(self, name, kind, work):
        if name not in self.memory:
            self.memory[name] = work()
        return self.memory[name]

    def note(self, progress):
        pass

    def today(self):
        return "2026-04-01"


def _outcome(scripted, *arguments):
    outcome = scripted(*arguments) if callable(scripted) else scripted
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
