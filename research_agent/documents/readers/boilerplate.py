"""Removing what surrounds a page's text: navigation, banners, photo captions, buttons and readers' comments."""

import re
from collections import Counter
from itertools import takewhile
from typing import Any

from research_agent.documents.readers.blocks import HtmlBlock, weigh
from research_agent.documents.readers.visible import drop

_LANDMARK_TAGS = frozenset({"nav", "footer", "aside", "dialog", "noscript"})
_LANDMARK_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "menu"})
_MISPLACED_ARTICLE_CHARS = 400
_WORD = r"(?:^|[\s_-])(?:{})(?:$|[\s_-])"
_SURROUNDING = re.compile(
    _WORD.format(
        "g?navi?|navbar|navbox|navigation|globalnavi?|breadcrumbs?|pankuzu|topicpath|pager|pagination|ads?|advert|"
        "advertisement|toc|table-of-contents|editsection|catlinks|printfooter|jump-link|cite-backlink|sr-only|"
        "visually-hidden|paywall|screen-reader-text|headerlink|newsletter|author-(?:bio|box)|byline|"
        "caption|credits?|gallery|slideshow"
    )
)
# Words that also name what an article is about ("market-share"), and so do not count against its paragraphs.
_SURROUNDING_OR_SUBJECT = re.compile(
    _WORD.format(
        "footer|sidebar|sidemenu|share|sharing|sns|social|related|cookies?|consent|copyright|noprint|author|timestamp|"
        "(?:post|entry|article)-meta|promo|subscribe|signup"
    )
)
# A restaurant's menu or an article's ranking is text; these surround it only when they are mostly links.
_SURROUNDING_IF_LINKS = re.compile(_WORD.format("header|menu|side|ranking|recommend|tags?|categor(?:y|ies)|widget"))
_COMMENTS = re.compile(
    _WORD.format("comments|commentlist|comment-(?:list|area|box|form|respond|section|thread)|disqus|trackbacks?")
)
_COMMENTS_HEADING = re.compile(
    r"(?:この記事への|みんなの|読者の)?コメント(?:一覧|欄)? ?[(（]?\d*件?[)）]?|\d+件のコメント"
    r"|(?:\d+ |readers?'?s? )?comments ?(?:\(\d+\))?|\d+ (?:responses?|replies|thoughts?) (?:to|on) .*",
    re.IGNORECASE,
)
_CONTROL = re.compile(
    r"印刷する|ツイート(する)?|シェアする|この(記事|ページ)を(印刷|シェア|共有)(する)?|(この)?ページの?(先頭|トップ)[へに](戻る)?|"
    r"本文へ(移動|スキップ)?|続きを読む|もっと見る|スポンサーリンク|広告|tweet|share|share this.{0,12}|"
    r"advert(isement)?|back to top|read more|skip to (main )?content|(copyright|©).{0,100}all rights reserved\.?",
    re.IGNORECASE,
)


def drop_surroundings(root: Any, blocks: list[HtmlBlock]) -> None:
    """Remove what its tag, role or name shows not to be the page's own text."""
    text, links = weigh(blocks), weigh(blocks, linked=True)
    prose = weigh([block for block in blocks if block.is_prose])
    comments = _comments(root, blocks, prose)
    if comments:
        within = {inner for element in comments for inner in element.iter()}
        prose = weigh([block for block in blocks if block.is_prose and block.element not in within])
    # What holds paragraphs of its own is running text, and so is a note that stands among them.
    running = {block.element.getparent() for block in blocks if block.is_prose and block.element.tag == "p"}
    running = {holder for holder in running if prose[holder] > prose[root] / 3}
    with_buttons, with_main, with_quotes = (_holders(root, tag) for tag in ("button", "main", "blockquote"))
    with_figures = _holders(root, "table", "pre") | with_quotes

    def surrounds(element: Any) -> bool:
        mostly_links = links[element] > text[element] / 2
        is_text = prose[element] > text[element] / 2 and not links[element] > text[element] / 5
        is_note = is_text and element.getparent() in running and element not in with_buttons
        is_photo_caption = element.tag == "figcaption" and element.getparent() not in with_figures
        if is_photo_caption or _is_landmark(element, mostly_links):
            # A missing closing tag can put the article in there.
            is_misplaced = prose[element] > max(_MISPLACED_ARTICLE_CHARS, 0.7 * prose[root])
            return not (is_misplaced or (is_note and element.tag == "aside") or element in with_main)
        names = _names(element)
        is_note = is_note or ("social" in names and element in with_quotes)  # a quoted post
        if not names or not (
            _SURROUNDING.search(names)
            or (not is_note and _SURROUNDING_OR_SUBJECT.search(names))
            or (mostly_links and element.tag != "h1" and _SURROUNDING_IF_LINKS.search(names))
        ):
            return False
        # A wrapper of most of the text ("has-sidebar") stays.
        if prose[root]:
            return prose[element] <= prose[root] / 2
        return text[element] - links[element] <= (text[root] - links[root]) / 2

    drop(root, [*comments, *filter(surrounds, root.iter())])


def without_controls(blocks: list[HtmlBlock]) -> list[HtmlBlock]:
    """Drop the labels of buttons, and breadcrumb trails."""
    return [
        block
        for block in blocks
        if (block.level or not _CONTROL.fullmatch(block.text))
        and not (block.linked > 0.3 and len(re.findall("[>＞›»]", block.text)) > 1 and not block.is_prose)
    ]


def _holders(root: Any, *tags: str) -> set[Any]:
    """The elements that have one of `tags` inside."""
    holders: set[Any] = set()
    for element in root.iter(*tags):
        holders.update(takewhile(lambda outer: outer not in holders, element.iterancestors()))
    return holders


def _comments(root: Any, blocks: list[HtmlBlock], prose: Counter[Any]) -> list[Any]:
    """Readers' comments after an article. Where nothing comes before them, as in a forum, they are the page."""
    first = next((block.element for block in blocks if block.is_prose), None)
    if first is None:
        return []
    before = {first, *first.iterancestors()}
    found = [
        element
        for element in root.xpath("//div | //section | //ol | //ul | //li | //article")
        if element.get("itemprop") == "comment" or _is_comments_name(element)
    ]
    for block in blocks:
        if block.level > 1 and _COMMENTS_HEADING.fullmatch(block.text) and block.element.getparent() not in before:
            found.append(block.element.getparent())
    if any(element in before for element in found if prose[element] < prose[root] * 0.9):
        return []
    return [element for element in found if element not in before]


def _is_comments_name(element: Any) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')}"
    if "omment" not in names and "disqus" not in names and "trackback" not in names:
        return False
    # Alone, "comment" is as often an expert's remark within the article.
    is_single = "comment" in names.split() and (element.tag in ("li", "article") or re.search(r"comment-\d", names))
    return bool(is_single or _COMMENTS.search(_hyphenated(names)))


def _is_landmark(element: Any, mostly_links: bool) -> bool:
    tag = element.tag
    if tag == "button":
        label = element.text_content().strip()
        is_question = label.endswith(("?", "？", "か", "か。")) or element.getparent().tag in ("h2", "h3", "h4", "dt")
        return not (is_question or "aria-controls" in element.attrib)
    if tag == "header":
        is_of_site = next(element.iterancestors("article", "main", "section"), None) is None
        return is_of_site and (mostly_links or next(element.iter("nav", "ul"), None) is not None)
    if tag == "footer" and element.getparent().tag == "blockquote":
        return False
    return tag in _LANDMARK_TAGS or element.get("role") in _LANDMARK_ROLES


def _names(element: Any) -> str:
    if element.tag in ("html", "body", "main", "article", "caption", "td", "th", "tr"):
        return ""
    names: str = element.get("class", "")
    # The id of a heading or section is made of its words, such as "Social_policy".
    if element.tag in ("div", "ul", "table") and "section" not in names:
        names += " " + element.get("id", "")
    return _hyphenated(names.strip())


def _hyphenated(names: str) -> str:
    return names if names.islower() else re.sub("(?<=[a-z])(?=[A-Z])", "-", names).lower()
