"""The guard on files that exist: only the user's words make one the agent's to change."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.runs.seen import Seen
from research_agent.runs.workspace import Workspace, shown
from research_agent.text.files import find_file_names, spells_out


def is_saved(workspace: Workspace, name: str) -> bool:
    try:
        return workspace.resolve(name).is_file()
    except ToolError:
        return False


@dataclass(frozen=True)
class ReplacementGuard:
    """`task` is empty where the caller's own words are not known."""

    workspace: Workspace
    seen: Seen
    task: str

    def concern(self, name: str) -> str | None:
        path = self.workspace.resolve(name)
        is_ours = path in self.workspace.written() or str(path) in self.seen.saved_files
        if not path.is_file() or is_ours or self._is_named(path):
            return None
        return tr("{path} exists, and the task does not name it.", path=shown(path))

    def existing(self) -> list[str]:
        """The files that the task names and that are there."""
        return [name for name in find_file_names(self.task) if is_saved(self.workspace, name)]

    def _is_named(self, path: Path) -> bool:
        others = []
        for named in (*find_file_names(self.task), *self.seen.named_files):
            with contextlib.suppress(ToolError):
                if (meant := self.workspace.resolve(named)).exists():
                    if meant.samefile(path):
                        return True
                    others.append(meant.name)
        # Where a name begins is not sure, so another reading counts, unless it is the end of a file that is there.
        name = path.relative_to(self.workspace.root.resolve()).as_posix()
        return spells_out(self.task, name) and not any(other != name and other.endswith(name) for other in others)
