"""The `files` bundle, confined to the output folder."""

import contextlib
import re
from codecs import BOM_UTF8
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from research_agent.errors import ToolError
from research_agent.runs.observations import Observation
from research_agent.runs.workspace import Workspace, is_utf8, shown
from research_agent.text.cells import escape_formula
from research_agent.text.plain import printable
from research_agent.tools.base import Effect, as_data, tool, without_fence
from research_agent.tools.replacing import ReplacementGuard
from research_agent.tools.viewer import Viewer
from research_agent.types import Document

if TYPE_CHECKING:
    from research_agent.documents.search.index import LocalIndex

MAX_LISTED = 200
NOT_TEXT = (".docx", ".doc", ".xlsx", ".xls", ".pptx", ".pdf")
_A_REPLY = re.compile(r"""\s*\{\s*["']action["']\s*:[^,]*,\s*["']action_input["']""")


@dataclass
class FileTools:
    workspace: Workspace
    guard: ReplacementGuard
    index: "LocalIndex | None"
    viewer: Viewer

    def _concern(self, file_path: str, **_: object) -> str | None:
        return self.guard.concern(file_path)

    def _choices(self) -> dict[str, list[bool]]:
        """A small model leaves out what is optional, and would so replace a file that it was to add to."""
        return {"append": [True, False]} if self.guard.existing() else {}

    @tool(Effect.WRITE, concern=_concern, choices=_choices)
    def write_file(self, file_path: str, text: str, append: bool = False) -> str:
        """Save text to a file. append: true adds to its end (追記), false erases what it held."""
        from langchain_community.tools.file_management.write import WriteFileTool

        save = self._save

        class SafeWriteFileTool(WriteFileTool):
            """The stock tool empties the file before it writes, and reports a failure as ordinary text."""

            def _run(self, file_path: str, text: str, append: bool = False, run_manager: object = None) -> str:
                return save(file_path, text, append)

        return str(SafeWriteFileTool().invoke({"file_path": file_path, "text": text, "append": append}))

    def _save(self, file_path: str, text: str, append: bool) -> str:
        path, text = self.workspace.resolve(file_path), printable(without_fence(text))
        suffix = path.suffix.lower()
        if suffix in NOT_TEXT:
            raise ToolError("write_file writes plain text only. Use .txt or .md, or the research tool for .docx.")
        if _A_REPLY.match(text) and "action_input" not in self.guard.task:
            raise ToolError("Nothing was saved: that text is one of your replies. Give only what the file should hold.")
        if suffix in (".csv", ".tsv"):
            text = _without_formulas(text, "," if suffix == ".csv" else "\t")
        # Excel reads a CSV file as UTF-8 only after a byte order mark.
        self.workspace.write(file_path, text.encode(), append=append, preamble=BOM_UTF8 if suffix == ".csv" else b"")
        return f"{'Appended' if append else 'Saved'} the text to {shown(path)}."

    @tool(Effect.READ)
    def read_file(self, file_path: str, part: int = 1) -> Observation:
        """Read a saved file (ファイルを読む)."""
        from research_agent.documents.readers.extract import read_file as read

        if document := self._local_document(file_path):
            return self.viewer.show(document, part, private=True)
        path = self.workspace.resolve(file_path)
        if not path.is_file():
            raise ToolError(f"There is no {file_path} in the output folder. Call list_directory for the names.")
        # A short text file is shown exactly, since the model may write it back.
        content = path.read_bytes() if path.stat().st_size < 3 * self.viewer.room() else None
        if content is not None and is_utf8(content) and path.suffix.lower() not in NOT_TEXT:
            return Observation(as_data(content.decode("utf-8-sig"), file_path), private=True)
        return Observation(self.viewer.in_parts(replace(read(path), url=file_path, title=""), part), private=True)

    @tool(Effect.READ)
    def list_directory(self, dir_path: str = ".") -> Observation:
        """List the saved files."""
        folder = self.workspace.resolve(dir_path)
        entries = sorted(folder.iterdir()) if folder.is_dir() else []
        names = [entry.name + "/" * entry.is_dir() for entry in entries if not entry.name.startswith(".")]
        more = f"\n… and {len(names) - MAX_LISTED} more" if len(names) > MAX_LISTED else ""
        return Observation("\n".join(names[:MAX_LISTED]) + more or "There are no files.", private=bool(names))

    def _local_document(self, name: str) -> Document | None:
        """Models take a --docs hit for a file. A saved file of that name comes first: it may have just changed."""
        if self.index is None:
            return None
        with contextlib.suppress(ToolError):
            if self.workspace.resolve(name).is_file():
                return None
        with contextlib.suppress(ToolError):
            return self.index.document(name)
        return None


def _without_formulas(text: str, separator: str) -> str:
    """A cell copied from a page must not run in a spreadsheet."""

    def escaped(cell: re.Match[str]) -> str:
        quoted, open_quote, bare = cell.groups()
        return open_quote + escape_formula(bare) if bare else f'"{escape_formula(quoted)}"'

    return re.sub(rf'"((?:[^"]|"")*+)"|("?)([^{separator}\n]+)', escaped, text)
