"""What Word, Excel and PowerPoint files share: a zip of XML parts that refer to each other."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import IO, Any, NamedTuple
from urllib.parse import unquote

from lxml import etree

from research_agent.documents.readers import limits
from research_agent.documents.readers.lines import fraction, one_line, subscript
from research_agent.documents.readers.xml_tree import parse_xml, tag

_DEFAULT_TITLE = re.compile(r"Word Document|PowerPoint (Presentation|プレゼンテーション)|(Slide|スライド) \d+")


class Relation(NamedTuple):
    kind: str
    target: str


class Package:
    """Counts what is unpacked, so that neither a zip bomb nor one part used many times is read without end."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = {member.filename.lower().replace("\\", "/"): member for member in archive.infolist()}
        self._unpacked = self._parsed = 0
        self._relations: dict[str, dict[str, Relation]] = {}
        usual = (name for name in self._members if re.fullmatch(r"word/document\d*\.xml", name))
        self.main = next(iter(self.related("", "officeDocument")), None) or next(usual, "")

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    @property
    def title(self) -> str:
        title = self.part("docProps/core.xml").findtext("{*}title") or ""
        return "" if _DEFAULT_TITLE.fullmatch(title) else title

    @property
    def links(self) -> list[str]:
        """Of the parts that were read."""
        return [to for each in self._relations.values() for kind, to in each.values() if kind == "hyperlink"]

    def open(self, name: str) -> IO[bytes]:
        member = self._members.get(name.lower())
        # Only deflate can be unpacked a bounded piece at a time, and Office writes nothing else.
        if member is None or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile(name)
        self._unpacked += member.file_size  # zipfile gives no more than the size that is stated
        limits.check_unpacked(self._unpacked, limits.MAX_UNPACKED_BYTES)
        return self._archive.open(member)

    def read(self, name: str) -> bytes:
        size = self._members[name.lower()].file_size if name in self else 0
        self._parsed += size
        limits.check_unpacked(size, limits.MAX_TEXT_BYTES)
        limits.check_unpacked(self._parsed, limits.MAX_PARSED_BYTES)
        with self.open(name) as stream:
            return stream.read(size)

    def part(self, name: str) -> Any:
        """The root of an XML part, or an empty element if there is no such part."""
        if name not in self:
            return etree.Element("missing")
        root = parse_xml(self.read(name))
        etree.strip_elements(root, "{*}Fallback")  # second copies, for older programs
        return root

    def relations(self, name: str) -> dict[str, Relation]:
        """What the part `name` refers to, by id."""
        if name not in self._relations:
            folder, file = posixpath.split(name)
            found = self._relations[name] = {}
            for entry in self.part(posixpath.join(folder, "_rels", f"{file}.rels")):
                kind, target = entry.get("Type", "").rpartition("/")[2], entry.get("Target", "")
                if kind != "hyperlink":
                    target = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
                found[entry.get("Id", "")] = Relation(kind, target)
        return self._relations[name]

    def related(self, name: str, kind: str) -> list[str]:
        return [relation.target for relation in self.relations(name).values() if relation.kind == kind]

    def related_part(self, name: str, kind: str) -> Any:
        """The one part of this kind, which is looked for under its usual name if nothing refers to it."""
        return self.part(next(iter(self.related(name, kind)), f"{posixpath.dirname(name)}/{kind}.xml"))

    def target(self, name: str, element: Any, key: str = "id") -> str:
        """Where an element of the part `name` leads."""
        relation = self.relations(name).get(attribute(element, key))
        return relation.target if relation else ""


def attribute(element: Any, name: str = "val") -> str:
    """In whichever namespace, since strict and transitional files differ in those."""
    if element is None:
        return ""
    return str(next((value for key, value in element.items() if key.endswith("}" + name)), element.get(name, "")))


def whole_number(text: str | None, default: int = 0) -> int:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,9}", text) else default


def is_on(element: Any) -> bool:
    """A switch is on by being there, unless its value says otherwise."""
    return element is not None and attribute(element) not in ("0", "false", "off")


def is_true(value: str | None) -> bool:
    return value in ("1", "true")


def children(parent: Any, name: str) -> Iterator[Any]:
    """The nearest elements of this name, through whatever wraps them."""
    for child in parent:
        yield from (child,) if tag(child) == name else children(child, name)


def formula_text(element: Any, before: str = "") -> str:
    """An equation on one line, with its fractions, powers and roots still told apart."""
    name = tag(element)
    if name == "t":
        return str(element.text or "")
    if name in ("del", "moveFrom") or name.endswith("Pr"):
        return ""

    def inner(part: str) -> str:
        return one_line("".join(map(formula_text, element.iterfind("{*}" + part))))

    def grouped(part: str) -> str:
        return text if re.fullmatch(r"[-−]?[\w.]*", text := inner(part)) else f"({text})"

    def option(key: str, default: str) -> str:
        chosen = element.find(f"{{*}}{name}Pr/{{*}}{key}")
        return default if chosen is None else attribute(chosen)

    if name == "f":
        return fraction(inner("num"), inner("den"), before)
    if name in ("sSup", "sSub", "sSubSup", "nary"):
        base = option("chr", "∫") if name == "nary" else inner("e")
        text = base + subscript(grouped("sub"), base) + (f"^{raised}" if (raised := grouped("sup")) else "")
        return f"{text} {inner('e')}" if name == "nary" else text
    if name == "rad":
        return f"{grouped('e')}^(1/{degree})" if (degree := inner("deg")) else f"√{grouped('e')}"
    if name == "d":
        inside = option("sepChr", "|").join(map(formula_text, element.iterfind("{*}e")))
        return option("begChr", "(") + inside + option("endChr", ")")
    parts = [before]
    for child in element:
        if text := formula_text(child, parts[-1]):
            parts.append(text)
    return ("" if name in ("r", "e", "oMath", "num", "den", "sub", "sup", "deg") else " ").join(parts[1:])
