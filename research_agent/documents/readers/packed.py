"""Documents that are zip files, each told by what it holds."""

import io
import zipfile
import zlib
from dataclasses import replace

from lxml import etree

from research_agent.documents.readers import limits
from research_agent.documents.readers.ooxml import Package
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
    IndexError,
    OSError,
)


def read_packed(data: bytes, url: str) -> Document:
    limits.check_count(data.count(b"PK\x01\x02"), limits.MAX_ZIP_MEMBERS, tr("parts"))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            package = Package(archive)
            folder = package.main.partition("/")[0]
            if "mimetype" in package or package.main.endswith(".bin"):
                from research_agent.documents.readers.legacy import read_legacy

                limits.check_unpacked(sum(member.file_size for member in archive.infolist()), limits.MAX_PARSED_BYTES)
                return read_legacy(data, url)
            if folder == "word":
                from research_agent.documents.readers.word import read_word as read
            elif folder == "xl":
                from research_agent.documents.readers.sheets import read_sheets as read
            elif folder == "ppt":
                from research_agent.documents.readers.slides import read_slides as read
            else:
                raise ToolError(tr("It is a zip archive; unpack it first."))
            return replace(read(package, url), title=package.title, links=tuple(package.links))
    except _DAMAGE as error:
        raise ToolError(tr("The file is damaged or encrypted.")) from error
