"""Parsing XML from outside."""

from typing import Any

from lxml import etree

from research_agent.documents.readers import limits
from research_agent.errors import ToolError
from research_agent.i18n import tr


def parse_xml(data: bytes, encoding: str | None = None) -> Any:
    """The root element. Entities are never expanded, so XML can neither read files nor blow up."""
    limits.check_markup(data, limits.MAX_XML_TAGS)
    parser = etree.XMLParser(
        encoding=encoding, recover=True, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError:
        root = None
    if root is None:
        raise ToolError(tr("Its XML is damaged."))
    if any("depth" in error.message for error in parser.error_log):
        raise ToolError(tr("Its XML is nested too deeply: the limit is 256 levels."))
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def tag(element: Any) -> str:
    """Without its namespace."""
    return str(element.tag).rpartition("}")[2]
