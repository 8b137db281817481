"""Parsing XML from outside."""

import re
from typing import Any

from lxml import etree

from research_agent.documents.readers import limits
from research_agent.errors import ToolError
from research_agent.i18n import tr

# Some programs write an emoji as its two UTF-16 halves, which the parser lets through and then cannot give back.
_REFERENCE = re.compile(rb"&#(?:x0*([dD][0-9a-fA-F]{3})|0*(5[5-7][0-9]{3}));")


def parse_xml(data: bytes, encoding: str | None = None) -> Any:
    """The root element. Entities are never expanded, so XML can neither read files nor blow up."""
    limits.check_markup(data, limits.MAX_XML_TAGS)
    parser = etree.XMLParser(
        encoding=encoding, recover=True, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(_REFERENCE.sub(_unless_surrogate, data), parser)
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


def _unless_surrogate(reference: re.Match[bytes]) -> bytes:
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    return b"" if 0xD800 <= code <= 0xDFFF else reference[0]
