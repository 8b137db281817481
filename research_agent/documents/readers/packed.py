"""Documents that are zip files, each told by what it holds."""

import io
import zipfile
import zlib
from dataclasses import replace

from lxml import etree

from research_agent.documents.readers import limits
from research_agent.documents.readers.epub import CONTAINER, read_epub
from research_agent.documents.readers.legacy import read_legacy
from research_agent.documents.readers.ooxml import Package
from research_agent.documents.readers.opendocument import read_opendocument
from research_agent.documents.readers.slides import read_slides
from research_agent.documents.readers.word import read_word
from research_agent.documents.readers.xlsx import read_xlsx
from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.types import Document

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    etree.XMLSyntaxError,
    EOFError,
    RuntimeError,
    ValueError,
    LookupError,
    AttributeError,
    OSError,
)


def read_packed(data: bytes, url: str) -> Document:
    limits.check_count(data.count(b"PK\x01\x02"), limits.MAX_ZIP_MEMBERS, tr("parts"))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            package = Package(archive)
            if package.main.endswith(".bin"):
                limits.check_unpacked(sum(member.file_size for member in archive.infolist()), limits.MAX_PARSED_BYTES)
                return read_legacy(data, url)
            return _read(package, url)
    except _DAMAGE as error:
        raise ToolError(tr("The file is damaged or encrypted.")) from error


def _read(package: Package, url: str) -> Document:
    if CONTAINER in package:
        return read_epub(package, url)
    if "mimetype" in package and "content.xml" in package:
        return read_opendocument(package, url)
    read = {"word": read_word, "xl": read_xlsx, "ppt": read_slides}.get(package.main.partition("/")[0])
    if read is None:
        raise ToolError(tr("It is a zip archive; unpack it first."))
    return replace(read(package, url), title=package.title, links=tuple(package.links))
