"""The two tools of the `docstore` style, over Wikipedia or the user's documents."""

from collections import Counter

from research_agent.errors import ToolError
from research_agent.text.plain import language_of, shorten, squash
from research_agent.text.sentences import split_sentences
from research_agent.tools.base import Effect, Observation, Tool, as_data, numbered, tool
from research_agent.tools.kit import Kit
from research_agent.types import Document

SENTENCES_PER_LOOKUP = 3


def tools(kit: Kit) -> list[Tool]:
    lookups: Counter[tuple[str, str]] = Counter()

    def opened(url: str) -> Document:
        if url not in kit.pages:
            kit.pages[url] = (
                kit.clients.index().document(url) if kit.settings.docs else kit.clients.web.reader().read(url)
            )
        return kit.pages[url]

    @tool(Effect.READ, name="Search")
    def search(query: str) -> Observation:
        """Open the article on a subject, and give its beginning."""
        if local := bool(kit.settings.docs):
            found = list(dict.fromkeys((each.url, each.title) for each in kit.clients.index().search(query, 20)))
        else:
            found = [(hit.url, hit.title) for hit in kit.clients.web.wikipedia().search(query, language_of(query))]
        if not found:
            raise ToolError("There is no such article. Search for another name.")
        url, title = next((each for each in found if squash(each[1]) == squash(query)), found[0])
        if not local:
            kit.pages[url] = kit.clients.web.wikipedia().article(title, language_of(query))
        similar = ", ".join([other for _, other in found if other != title][:5])
        beginning = as_data(shorten(opened(url).text, kit.observation_chars() // 3), f"{title} {url}")
        text = f"{beginning}\nSimilar: {similar}" if similar else beginning
        return Observation(text, sources=numbered([(url, title)]), private=local)

    @tool(Effect.READ, name="Lookup")
    def lookup(keyword: str) -> str:
        """Give the next sentences with a keyword in the open article."""
        if kit.memory.last_read is None:
            raise ToolError("No article is open. Search first.")
        document = opened(kit.memory.last_read)
        matches = [sentence for sentence in split_sentences(document.text) if squash(keyword) in squash(sentence)]
        start = lookups[document.url, keyword] * SENTENCES_PER_LOOKUP
        lookups[document.url, keyword] += 1
        if not (shown := matches[start : start + SENTENCES_PER_LOOKUP]):
            return "No more results." if matches else "No results. Try a shorter keyword."
        return f"Results {start + 1}-{start + len(shown)} of {len(matches)}:\n" + as_data(
            "\n".join(shown), document.url
        )

    return [search, lookup]
