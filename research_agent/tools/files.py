"""The `files` bundle, confined to the output folder."""

import contextlib
import re
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Callable
from typing import Any

from research_agent.errors import ToolError
from research_agent.runs.workspace import MAX_FILE_BYTES, shown
from research_agent.task import same_file_name
from research_agent.text.plain import printable
from research_agent.tools.base import Effect, Observation, Tool, as_data, tool
from research_agent.tools.kit import Kit
from research_agent.tools.web import in_parts, show_document
from research_agent.types import Document

MAX_LISTED = 200
NOT_TEXT = (".docx", ".doc", ".xlsx", ".xls", ".pptx", ".pdf")


def tools(kit: Kit) -> list[Tool]:
    def save(file_path: str, text: str, append: bool) -> str:
        path, text = kit.workspace.resolve(file_path), printable(text)
        suffix = path.suffix.lower()
        if suffix in NOT_TEXT:
            raise ToolError("write_file writes plain text only. Use .txt or .md, or the research tool for .docx.")
        if append and path.is_file() and path.stat().st_size <= MAX_FILE_BYTES and not _is_utf8(path.read_bytes()):
            raise ToolError(f"{file_path} is not UTF-8 text, and appending would garble it. Use another file.")
        if suffix in (".csv", ".tsv"):
            text = _without_formulas(text, "," if suffix == ".csv" else "\t")
        # Excel reads a CSV file as UTF-8 only after a byte order mark.
        kit.workspace.write(file_path, text.encode(), append=append, preamble=BOM_UTF8 if suffix == ".csv" else b"")
        return f"{'Appended' if append else 'Saved'} the text to {shown(path)}."

    @tool(Effect.READ)
    def read_file(file_path: str, part: int = 1) -> Observation:
        """Read a saved file."""
        from research_agent.documents.readers.extract import read_file as read

        if document := _local_document(kit, file_path):
            return show_document(kit, document, part, private=True)
        path = kit.workspace.resolve(file_path)
        if not path.is_file():
            raise ToolError(f"There is no {file_path} in the output folder. Call list_directory for the names.")
        # A short text file is shown exactly, since the model may write it back.
        content = path.read_bytes() if path.stat().st_size < 3 * kit.observation_chars() else None
        if content is not None and _is_utf8(content) and path.suffix.lower() not in NOT_TEXT:
            return Observation(as_data(content.decode("utf-8-sig"), file_path), private=True)
        return Observation(in_parts(kit, Document(file_path, "", read(path).text), part), private=True)

    @tool(Effect.READ)
    def list_directory(dir_path: str = ".") -> Observation:
        """List the saved files."""
        folder = kit.workspace.resolve(dir_path)
        entries = sorted(folder.iterdir()) if folder.is_dir() else []
        names = [entry.name + "/" * entry.is_dir() for entry in entries if not entry.name.startswith(".")]
        more = f"\n… and {len(names) - MAX_LISTED} more" if len(names) > MAX_LISTED else ""
        return Observation("\n".join(names[:MAX_LISTED]) + more or "There are no files.", private=bool(names))

    return [_write_file(save, lambda file_path, **_: replacement_concern(kit, file_path)), read_file, list_directory]


def replacement_concern(kit: Kit, name: str) -> str | None:
    """A file that neither the task names nor this conversation made is not the agent's to change."""
    path = kit.workspace.resolve(name)
    if not path.is_file() or path in kit.workspace.written() or str(path) in kit.memory.saved_files:
        return None
    for named in (*kit.task.files, *kit.memory.named_files):
        try:
            meant = kit.workspace.resolve(named)
        except ToolError:
            continue
        if meant.exists() and meant.samefile(path):
            return None
        # Where a Japanese name begins is a guess, so another reading counts, if the user wrote it out.
        spelt_out = path.name in named or path.name in unicodedata.normalize("NFC", kit.task.text)
        if not meant.exists() and spelt_out and meant.parent == path.parent and same_file_name(named, path.name):
            return None
    return f"{shown(path)} exists, and the task does not name it."


def _local_document(kit: Kit, name: str) -> Document | None:
    """Models take a --docs hit for a file. A saved file of that name comes first, since it may have just changed."""
    with contextlib.suppress(ToolError):
        if not kit.settings.docs or kit.workspace.resolve(name).is_file():
            return None
    with contextlib.suppress(ToolError):
        return kit.clients.index().document(name)
    return None


def _write_file(save: Callable[[str, str, bool], str], concern: Callable[..., str | None]) -> Tool:
    from langchain_community.tools.file_management.write import WriteFileTool

    class SafeWriteFileTool(WriteFileTool):
        """The stock tool empties the file before it writes, and reports a failure as ordinary text."""

        description: str = "Save text to a file."

        def _run(self, file_path: str, text: str, append: bool = False, run_manager: Any = None) -> str:
            return save(file_path, text, append)

    safe = SafeWriteFileTool()
    return Tool(safe.name, safe.description, Effect.WRITE, lambda **args: safe.invoke(args), concern, safe.args_schema)


def _is_utf8(content: bytes) -> bool:
    return content.decode(errors="replace").encode() == content


def _without_formulas(text: str, separator: str) -> str:
    """A cell copied from a page must not run in a spreadsheet. Signed numbers are left alone."""
    cell_start = rf'(^|{separator})("?)(?=[=@]|[+-](?![\d.,]*"?(?:{separator}|$)))'
    return re.sub(cell_start, r"\1\2'", text, flags=re.MULTILINE)
