"""Removing what surrounds a page's text: navigation, footers, banners and buttons."""

import re
from typing import Any

from lxml import etree

from research_agent.documents.readers.blocks import Block, weigh

_LANDMARK_TAGS = frozenset({"nav", "footer", "aside", "button", "dialog", "noscript"})
_LANDMARK_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "search", "dialog", "menu"})
_MISPLACED_ARTICLE_CHARS = 400
_WORD = r"(?:^|[\s_-])(?:{})(?:$|[\s_-])"
_FURNITURE = re.compile(
    _WORD.format(
        "g?navi?|navbar|navbox|navigation|globalnavi?|breadcrumbs?|pankuzu|topicpath|footer|sidebar|sidemenu|share|"
        "sharing|sns|social|related|pager|pagination|cookies?|consent|ads?|advert|advertisement|copyright|toc|"
        "table-of-contents|"
        "editsection|noprint|catlinks|printfooter|jump-link|cite-backlink|sr-only|visually-hidden|paywall|"
        "screen-reader-text|headerlink|newsletter|comments-area|comment-(?:list|box|form|respond)|author-(?:bio|box)"
    )
)
# A restaurant's menu or an article's ranking is text; these are furniture only when they are mostly links.
_FURNITURE_IF_LINKS = re.compile(_WORD.format("header|menu|side|ranking|recommend|tags?|categor(?:y|ies)|widget"))
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_CONTROL = re.compile(
    r"印刷する|ツイート(する)?|シェアする|この(記事|ページ)を(印刷|シェア|共有)(する)?|(この)?ページの?(先頭|トップ)[へに](戻る)?|"
    r"本文へ(移動|スキップ)?|続きを読む|もっと見る|スポンサーリンク|広告|tweet|share|share this.{0,12}|advertisement|"
    r"back to top|read more|skip to (main )?content|(copyright|©).{0,100}all rights reserved\.?",
    re.IGNORECASE,
)


def drop_landmarks(root: Any, blocks: list[Block]) -> None:
    """Remove what the markup calls navigation, unless a missing closing tag has put the article in there."""
    prose = weigh([block for block in blocks if block.is_prose])
    most = max(_MISPLACED_ARTICLE_CHARS, 0.7 * prose[root])
    landmarks = [element for element in root.iter() if _is_landmark(element) and prose[element] <= most]
    _drop(root, [element for element in landmarks if next(element.iter("main"), None) is None])


def drop_named_furniture(root: Any, blocks: list[Block]) -> None:
    """Remove what is hidden or has a telling class or id. A wrapper of most of the text ("has-sidebar") stays."""
    text, links = weigh(blocks), weigh(blocks, linked=True)
    prose = weigh([block for block in blocks if block.is_prose])

    def is_wrapper(element: Any) -> bool:
        unlinked = text[element] - links[element]
        return prose[element] > prose[root] / 2 or (not prose[root] and unlinked > (text[root] - links[root]) / 2)

    named = [element for element in root.iter() if _is_named(element, links[element] > text[element] / 2)]
    _drop(root, [element for element in named if not is_wrapper(element)])


def without_controls(blocks: list[Block]) -> list[Block]:
    """Drop the labels of buttons, and breadcrumb trails."""
    return [
        block
        for block in blocks
        if (block.level or not _CONTROL.fullmatch(block.text))
        and not (block.linked > 0.3 and len(re.findall("[>＞›»]", block.text)) > 1 and not block.is_prose)
    ]


def _is_landmark(element: Any) -> bool:
    if element.tag == "button":  # the question of a folding FAQ
        return element.getparent().tag not in ("h2", "h3", "h4", "dt")
    if element.tag == "header":
        is_of_site = next(element.iterancestors("article", "main", "section"), None) is None
        return is_of_site and next(element.iter("nav", "ul"), None) is not None
    return element.tag in _LANDMARK_TAGS or element.get("role") in _LANDMARK_ROLES


def _is_named(element: Any, mostly_links: bool) -> bool:
    tag, attributes = element.tag, element.attrib
    if tag == "header" and mostly_links:
        return next(element.iterancestors("article", "main"), None) is None
    if not attributes or tag in ("html", "body", "main", "article"):
        return False
    if "hidden" in attributes or _HIDDEN.search(attributes.get("style", "")):
        return bool(attributes.get("hidden") != "until-found" and attributes.get("role") != "tabpanel")
    names = attributes.get("class", "")
    if tag == "sup":
        return "reference" in names
    # The id of a heading or section is made of its words, such as "Social_policy".
    if tag in ("div", "ul", "table", "td") and "section" not in names:
        names += " " + attributes.get("id", "")
    names = re.sub("(?<=[a-z])(?=[A-Z])", "-", names).lower()
    return bool(_FURNITURE.search(names) or (mostly_links and tag != "h1" and _FURNITURE_IF_LINKS.search(names)))


def _drop(root: Any, elements: list[Any]) -> None:
    for element in elements:
        element.tag = "furniture"
    etree.strip_elements(root, "furniture", with_tail=False)
