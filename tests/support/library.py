"""A `ReportSteps` over documents held in memory, for tests of the report pipeline alone."""

import threading

from research_agent.documents.search.passages import split_passages
from research_agent.documents.search.ranking import rank_passages
from research_agent.offline.extractive import report as extractive
from research_agent.reports import pipeline
from research_agent.reports.request import ReportRequest
from research_agent.types import Document, Hit


def research(question, library, **options):
    return (pipeline if library.has_model else extractive).write_report(ReportRequest(question, **options), library)


class Library:
    """Every search finds every page. A page or a reply may be an exception, or a function that is called first.

    `replies` go by the start of a call's name: plan, outline, write, section, summary or judge.
    A list gives its replies in turn, and a reply that is a (text, True) was cut off.
    """

    def __init__(self, *, model=False, prompt_tokens=60_000, **replies):
        self.has_model, self.replies = model or bool(replies), replies
        self.prompt_tokens, self.prompt_chars, self.screen = prompt_tokens, prompt_tokens * 2 // 3, ""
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

    def publish(self, title, text, *, url=None, snippet="", found_by=None, published=None):
        url = url or f"https://site{len(self.pages)}.test/article"
        self.pages[url] = Document(url, title, text, published=published) if isinstance(text, str) else text
        (self.hits_for.setdefault(found_by, []) if found_by else self.hits).append(Hit(title, url, snippet))
        return url

    def add_file(self, name, text, title=None):
        self.files += split_passages(Document(name, title or name.rsplit(".", 1)[0], text))

    def search(self, query, scope=None):
        self.searches.append(query)
        return _outcome(self.hits_for.get(query, self.hits))

    def read(self, url, scope=None):
        self.reads.append(url)
        return _outcome(self.pages[url])

    def local_passages(self, query, limit):
        return (rank_passages(query, self.files) if query else self.files)[:limit]

    def unreadable_documents(self):
        return self.unreadable

    def prompts_for(self, kind):
        return [prompt for name, prompt in self.calls if _kind(name) == kind]

    def ask(self, name, instructions, material, **options):
        return self.ask_whole(name, instructions, material, **options)[0]

    def ask_whole(self, name, instructions, material, *, max_tokens, on_text=None):
        with self.lock:
            assert name not in dict(self.calls), "each call has a name of its own"
            self.calls.append((name, f"{instructions}\n{material}"))
            reply = self.replies.get(_kind(name), "")
            if isinstance(reply, list):
                reply = reply.pop(0) if len(reply) > 1 else reply[0]
        reply = _outcome(reply, material)
        text, cut_off = reply if isinstance(reply, tuple) else (reply, False)
        for character in text if on_text else "":
            on_text(character)
        return text, cut_off

    def show(self, text):
        self.screen += text

    def remember(self, name, kind, work):
        if name not in self.memory:
            self.memory[name] = work()
        return self.memory[name]

    def note(self, progress):
        pass

    def today(self):
        return "2026-04-01"


def _kind(name):
    return next((kind for kind in ("judge", "mend") if kind in name), name.split("-")[0])


def _outcome(scripted, *arguments):
    outcome = scripted(*arguments) if callable(scripted) else scripted
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
