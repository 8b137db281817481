"""The main text of a web page.

trafilatura finds where the article is, but it drops paragraphs and flattens headings and tables. So its text only
votes for lines of the page, and the article is those lines and the text that stands with them.
"""

import copy
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

from research_agent.documents.readers import page_data
from research_agent.documents.readers.blocks import HtmlBlock, blocks_of, parse_html, visible_blocks, web_links, weigh
from research_agent.documents.readers.boilerplate import drop_surroundings, without_controls
from research_agent.documents.readers.lines import one_line
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.text.plain import squash
from research_agent.types import Document

# trafilatura's time grows faster than the page; past these, link density alone tells navigation from text.
_MAX_VOTED_ELEMENTS = 20_000
_MAX_VOTED_DEPTH = 150
_MAX_TERM_CHARS = 20
_PARAGRAPH_CHARS = 60
_PORTAL_CHARS = 2000
_NOTICE_CHARS = 700
_NOT_THE_ARTICLE = (
    "count(.//input[@type='email' or @type='password' or @type='text'])",
    # Teasers, whose headings are links to other pages.
    "count((.//h2 | .//h3 | .//h4 | .//h5)[(.//a | ancestor::a)[@href and not(starts-with(@href, '#'))]])",
)
_BOT_CHECK = re.compile(
    r"checking (?:your browser|if the site connection)|(?:verify(?:ing)?|confirm|prove) (?:that )?you(?: are|'re|’re) "
    r"(?:a )?(?:human|not a (?:ro)?bot)|are you a (?:robot|human)\?|making sure you(?:'|’)re not a bot|press & hold"
    r"|unusual (?:traffic|activity) from your|(?:complete|solve) the (?:security check|captcha)|incapsula incident"
    r"|made us think you were a bot|enter the characters you see|^access denied$|you have been blocked"
    r"|the requested url was rejected|(?:ロボットで(?:は)?ない|人間である)ことを(?:確認|証明)(?:し[てま]|でき|させ)"
    r"|ブラウザー?を確認(?:しています|中)|アクセスが(?:ブロック|拒否)されました|通常と異なるトラフィック",
    re.IGNORECASE | re.MULTILINE,
)
_NEEDS_SCRIPTS = re.compile(
    r"(?:enable|turn on|requires?|without|needs?) javascript|javascript (?:is |must be )?(?:required|disabled|enabled"
    r"|not (?:available|enabled))|javascript ?(?:の設定)?[をがは].{0,12}(?:有効|無効|オン|必要)"
    r"|^(?:now )?loading[.… ]*$|^読み?込み中(?:です)?[.…。 ]*$",
    re.IGNORECASE,
)

# Importing trafilatura warns about proxies for its downloader, which is never used.
warnings.filterwarnings("ignore", message="SOCKS support in urllib3")


def read_html(text: str, url: str) -> Document:
    root = parse_html(text)
    title = _title(root)
    base = next(iter(web_links(root.xpath("//base/@href"), url)), url)
    links = web_links(root.xpath("//link[@rel='next']/@href | //a/@href | //frame/@src"), base)
    has_scripts = root.xpath("boolean(//script | //noscript)")
    described, states = page_data.embedded_json(root)
    declared = page_data.declared_dates(root, described)
    everything = visible_blocks(root)
    shown = page_data.shown_dates(root, [block.text for block in everything if block.linked < 0.5])
    drop_surroundings(root, everything)
    page = blocks_of(root)
    blocks = _main(root, without_controls(page), everything) or page
    if _chars(blocks) < _NOTICE_CHARS:
        blocks = _beyond_notices(blocks, everything, page_data.held_article(described, states), has_scripts)
    title = title or next((block.text for block in blocks if block.level), "")
    body = "\n".join(line for block in blocks for line in block.lines)
    return Document(url, title, body, links, declared[0] or shown[0] or declared[1] or shown[1])


def _beyond_notices(
    blocks: list[HtmlBlock], everything: list[HtmlBlock], held: str, has_scripts: bool
) -> list[HtmlBlock]:
    """The text of a page that shows little: it may be a short page, a bot check, or a shell that scripts fill."""
    is_empty = not any(block.is_prose and not _NEEDS_SCRIPTS.search(block.text) for block in blocks)
    if held and is_empty and _chars(article := visible_blocks(parse_html(held))) > _chars(blocks):
        return article
    blocks = blocks or everything
    own = [block for block in blocks if not _NEEDS_SCRIPTS.search(block.text)]
    if _BOT_CHECK.search("\n".join(block.text for block in blocks)):
        raise ToolError(tr("The site sent a check for robots in place of the page."))
    is_shell = len(own) < len(blocks) and is_empty and _chars(own) < _PARAGRAPH_CHARS
    if has_scripts and (is_shell or not own):
        raise ToolError(tr("It has no text without JavaScript, which is not run."))
    return blocks


def _title(root: Any) -> str:
    titles = root.xpath("//title[not(ancestor::svg)]/text() | //meta[@property='og:title']/@content")
    titles = [title for title in map(one_line, titles) if title]
    # Of "Article | Site" and "Article", the shorter; but og:title is sometimes the site's name alone.
    return min((title for title in titles if titles[0].startswith(title)), key=len, default="")


def _main(root: Any, blocks: list[HtmlBlock], everything: list[HtmlBlock]) -> list[HtmlBlock]:
    """The article, or all of a portal or an index, whose links are what it has to say."""
    if _is_plain(blocks):
        return blocks
    unlinked = [block for block in blocks if block.linked < 0.7 or block.is_prose]
    is_huge = root.xpath("count(//*)") > _MAX_VOTED_ELEMENTS or root.xpath(f"boolean({'/*' * _MAX_VOTED_DEPTH})")
    article = unlinked if is_huge else _article(root, blocks, _voted(root, blocks))
    has_paragraph = any(block.is_prose and len(block.text) >= _PARAGRAPH_CHARS for block in article)
    if has_paragraph and _chars(article) >= _chars(blocks) / 50:
        return article
    # No paragraph to go by: a table, a recipe, a short notice.
    if _chars(unlinked) >= _chars(blocks) / 3:
        return unlinked
    has_sentence = any(block.is_prose for block in unlinked)
    if _chars(everything) > _PORTAL_CHARS and not (has_sentence and root.find(".//article") is not None):
        return everything
    return unlinked if has_sentence else blocks


def _chars(blocks: list[HtmlBlock]) -> int:
    return sum(len(block.text) for block in blocks)


def _is_plain(blocks: list[HtmlBlock]) -> bool:
    """Whether nothing but one run of text is left, as in a simple page or a saved note."""
    owners = {block.element.getparent() for block in blocks if block.element.tag not in ("h1", "li", "body")}
    return len(owners) <= 1 and all(block.linked < 0.5 for block in blocks)


def _voted(root: Any, blocks: list[HtmlBlock]) -> list[HtmlBlock]:
    import trafilatura

    try:
        found = trafilatura.extract(copy.deepcopy(root), fast=True, include_comments=False, deduplicate=False)
    except RecursionError:
        found = None
    text = squash(found or "").replace("|", "")
    lines = {squash(line.removeprefix("- ")).replace("|", "") for line in (found or "").split("\n")}

    def is_in(block: HtmlBlock) -> bool:
        key = squash(re.sub(r"^\d+\. ", "", block.text)).replace("|", "")
        return key in lines or (len(key) >= 15 and (key[:30] in text or key[-30:] in text))

    return [block for block in blocks if block.linked < 0.8 and is_in(block)]


def _article(root: Any, blocks: list[HtmlBlock], voted: list[HtmlBlock]) -> list[HtmlBlock]:
    """The voted lines and the others in the element that holds them, less its lists of links."""
    if not voted:
        return []
    everything, linked = weigh(blocks), weigh(blocks, linked=True)
    prose_chars = weigh([block for block in blocks if block.is_prose])
    container = _container(root, weigh(voted))
    # trafilatura often stops at one section of several, so take in neighbours that read like the article.
    for outer in list(container.iterancestors()):
        more, more_prose, more_links = (chars[outer] - chars[container] for chars in (everything, prose_chars, linked))
        if any(outer.xpath(sign) > container.xpath(sign) for sign in _NOT_THE_ARTICLE):
            break
        if more_prose >= max(_PARAGRAPH_CHARS, 0.4 * more) and more_links < 0.25 * more:
            container = outer
    inside = {*container.iter(), *_further_sections(container, blocks)}
    story = {element for outer in container.iterancestors("article") for element in outer.iter()}
    chosen = {id(block) for block in voted if block.element in inside or block.is_prose}
    prose = [n for n, block in enumerate(blocks) if id(block) in chosen and block.is_prose] or [0]
    kept: list[HtmlBlock] = []
    headings: list[HtmlBlock] = []
    for n, block in enumerate(blocks):
        if block.level:
            headings = [heading for heading in headings if heading.level < block.level]
            if block.element in inside or block.element in story or block.level == 1 or id(block) in chosen:
                headings.append(block)
            continue
        if block.is_prose:
            belongs = block.element in inside or block.element in story
        else:
            parent = block.element.getparent()
            among_links = block.linked > 0.7 or linked[parent] > 0.6 * everything[parent]
            # Within an article, short linked items are names, as in an encyclopedia; long ones are teasers.
            is_name = prose[0] < n < prose[-1] and block.element.tag == "li" and len(block.text) <= _MAX_TERM_CHARS
            belongs = block.element in inside and (not among_links or is_name or bool(block.table))
        if belongs or id(block) in chosen:
            kept += [*headings, block]
            headings = []
    return kept


def _further_sections(container: Any, blocks: list[HtmlBlock]) -> Iterator[Any]:
    """Tables and lists under the page's title, which trafilatura passes over when they stand apart from its prose."""
    titled = next((outer for outer in (container, *container.iterancestors()) if outer.find(".//h1") is not None), None)
    within = set(() if titled is None else titled.iter())
    sections: list[list[HtmlBlock]] = []
    for block in blocks:
        if block.level and block.element in within:
            sections.append([])
        if sections and block.element in within:
            sections[-1].append(block)
    for section in sections:
        has_facts = any(block.table or block.element.tag in ("li", "dd") for block in section)
        if has_facts and sum(len(block.text) * block.linked for block in section) < 0.2 * _chars(section):
            yield from (block.element for block in section)


def _container(root: Any, votes: Counter[Any]) -> Any:
    """The smallest element with nearly all of the votes."""
    container = root
    while inner := [child for child in container if votes[child] >= 0.85 * votes[root]]:
        container = inner[0]
    while container.tag in ("p", "pre", "blockquote", "ul", "ol", "li", "dl", "table", "tbody"):
        container = container.getparent()
    return container
