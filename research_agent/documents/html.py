"""The main text of a web page.

trafilatura finds where the article is, but it drops paragraphs and flattens headings and tables. So its text only
votes for lines of the page, and the article is those lines and the text that stands with them.
"""

import copy
import re
from collections import Counter
from typing import Any

from lxml import etree

from research_agent.documents.blocks import Block, blocks_of, parse_html, web_links
from research_agent.documents.lines import one_line
from research_agent.errors import ToolError
from research_agent.text.plain import squash
from research_agent.types import Document

# trafilatura's time grows faster than the page; past this, link density alone tells navigation from text.
_MAX_VOTED_ELEMENTS = 20_000
_PROSE_CHARS = 25
_FURNITURE_TAGS = frozenset({"nav", "footer", "aside", "button", "dialog", "noscript"})
_FURNITURE_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "menu"})
_FURNITURE_NAMES = re.compile(
    r"(?:^|[\s_-])(?:g?nav|navi|navbar|navbox|navigation|globalnavi?|breadcrumbs?|pankuzu|topicpath|footer|sidebar|"
    r"sidemenu|share|sharing|sns|social|related|recommend|pager|pagination|cookies?|consent|ads?|advert|"
    r"advertisement|copyright|toc|editsection|noprint|catlinks|printfooter|jump-link|cite-backlink|sr-only|"
    r"visually-hidden|screen-reader-text|headerlink)(?:$|[\s_-])",
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[。！？]|[a-z)\"”][.!?](?:\s|$)")


def read_html(text: str, url: str) -> Document:
    root = parse_html(text)
    title = _title(root)
    base = next(iter(web_links(root.xpath("//base/@href"), url)), url)
    links = web_links(root.xpath("//a/@href | //frame/@src"), base)
    has_scripts = root.find(".//script") is not None
    etree.strip_elements(root, "script", "style", "template", "svg", "rt", "rp", "rtc", with_tail=False)
    everything = blocks_of(root)
    _drop_furniture(root, everything)
    blocks = _main(root, blocks_of(root)) or everything
    if not blocks and has_scripts:
        raise ToolError("It has no text without JavaScript, which is not run.")
    title = title or next((block.text for block in blocks if block.level), "")
    return Document(url, title, "\n".join(block.line for block in blocks), links)


def _title(root: Any) -> str:
    titles = root.xpath("//title[not(ancestor::svg)]/text() | //meta[@property='og:title']/@content")
    titles = [title for title in map(one_line, titles) if title]
    # Of "Article | Site" and "Article", the shorter; but og:title is sometimes the site's name alone.
    return min((title for title in titles if titles[0].startswith(title)), key=len, default="")


def _drop_furniture(root: Any, blocks: list[Block]) -> None:
    """Remove what the markup itself calls navigation or hides, unless most of the page's prose is in there."""
    prose = _weights([block for block in blocks if _is_prose(block)])
    doomed = [element for element in root.iter() if _is_furniture(element) and prose[element] <= prose[root] / 2]
    for element in doomed:
        element.tag = "furniture"
    etree.strip_elements(root, "furniture", with_tail=False)


def _is_furniture(element: Any) -> bool:
    tag = element.tag
    if tag in _FURNITURE_TAGS:
        return not (tag == "button" and element.getparent().tag in ("h2", "h3", "h4", "dt"))
    attributes = element.attrib
    if not attributes or tag in ("html", "body", "main", "article"):
        return False
    if attributes.get("role") in _FURNITURE_ROLES:
        return True
    if "hidden" in attributes or _HIDDEN.search(attributes.get("style", "")):
        return attributes.get("hidden") != "until-found"
    names = attributes.get("class", "")
    if tag == "sup":
        return "reference" in names
    # The id of a heading or section is made of its words, such as "Social_policy".
    if tag in ("div", "ul", "table", "td"):
        names += " " + attributes.get("id", "")
    return bool(_FURNITURE_NAMES.search(re.sub("(?<=[a-z])(?=[A-Z])", "-", names).lower()))


def _main(root: Any, blocks: list[Block]) -> list[Block]:
    if _is_plain(blocks):
        return blocks
    unlinked = [block for block in blocks if block.linked < 0.7 or _is_prose(block)]
    if root.xpath("count(//*)") > _MAX_VOTED_ELEMENTS:
        return unlinked
    article = _article(root, blocks, _voted(root, blocks))
    size = sum(len(block.text) for block in article if _is_prose(block))
    total = sum(len(block.text) for block in blocks)
    if size < 100 or size < total / 20:
        # A portal or an index: its links are all that it has to say.
        return unlinked if sum(len(block.text) for block in unlinked) > total / 2 else blocks
    return article


def _is_plain(blocks: list[Block]) -> bool:
    """Whether nothing but one run of text is left, as in a simple page or a saved note."""
    owners = {block.element.getparent() for block in blocks if block.element.tag not in ("h1", "li", "tr", "body")}
    return len(owners) <= 1 and all(block.linked < 0.5 for block in blocks)


def _voted(root: Any, blocks: list[Block]) -> list[Block]:
    import trafilatura

    try:
        found = trafilatura.extract(copy.deepcopy(root), fast=True, include_comments=False, deduplicate=False)
    except RecursionError:
        found = None
    text = squash(found or "").replace("|", "")
    lines = {squash(line.removeprefix("- ")).replace("|", "") for line in (found or "").split("\n")}

    def is_in(block: Block) -> bool:
        key = squash(block.text).replace("|", "")
        return key in lines or (len(key) >= 15 and (key[:30] in text or key[-30:] in text))

    return [block for block in blocks if block.linked < 0.8 and is_in(block)]


def _article(root: Any, blocks: list[Block], voted: list[Block]) -> list[Block]:
    """The lines of the smallest element that holds nearly all of the voted text, less its lists of links."""
    weights = _weights(voted)
    if not voted:
        return []
    container = root
    while inner := [child for child in container if weights[child] >= 0.85 * weights[root]]:
        container = inner[0]
    while container.tag in ("p", "pre", "blockquote", "ul", "ol", "li", "dl", "table", "tbody"):
        container = container.getparent()
    inside = set(container.iter())
    chosen = {id(block) for block in voted if block.element in inside or _is_prose(block)}
    everything, linked = _weights(blocks), _weights(blocks, linked=True)
    kept: list[Block] = []
    headings: list[Block] = []
    for block in blocks:
        if block.level:
            headings = [heading for heading in headings if heading.level < block.level]
            if block.element in inside or block.level == 1 or id(block) in chosen:
                headings.append(block)
            continue
        parent = block.element.getparent()
        among_links = block.linked > 0.7 or (not _is_prose(block) and linked[parent] > 0.6 * everything[parent])
        if id(block) in chosen or (block.element in inside and (not among_links or block.element.tag == "tr")):
            kept += [*headings, block]
            headings = []
    return kept


def _is_prose(block: Block) -> bool:
    return len(block.text) >= _PROSE_CHARS and block.linked < 0.7 and bool(_SENTENCE_END.search(block.text))


def _weights(blocks: list[Block], *, linked: bool = False) -> Counter[Any]:
    """How many characters of `blocks` each element holds."""
    weights: Counter[Any] = Counter()
    for block in blocks:
        weights[block.element] += round(len(block.text) * (block.linked if linked else 1))
    if blocks:
        for element in reversed(list(blocks[0].element.getroottree().iter())):
            if element in weights and (parent := element.getparent()) is not None:
                weights[parent] += weights[element]
    return weights
