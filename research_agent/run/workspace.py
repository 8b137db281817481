"""The output folder: the only place that a run writes, atomically and with the old version kept."""

import hashlib
import os
import unicodedata
from pathlib import Path

from research_agent.errors import ToolError, UserError
from research_agent.run.changes import FileChanges, digest
from research_agent.run.door import Run
from research_agent.storage import replace_file
from research_agent.text.plain import printable

MAX_FILE_BYTES = 50 * 2**20


def confine(root: Path, name: str) -> Path:
    """Where `name` leads inside `root`. "result.txt" and "outputs/result.txt" are the same file."""
    name = unicodedata.normalize("NFC", name.strip()).replace("\\", "/")
    if (
        printable(name) != name
        or "\n" in name
        or name.startswith("~")
        or (":" in name and not Path(name).is_absolute())
    ):
        raise ToolError(f"{name!r} is not a usable file name. Use a plain name such as result.txt.")
    path, real_root = Path(name), root.resolve()
    for prefix in (Path(os.path.relpath(root)), Path(root.name), Path("outputs")):
        if prefix.parts and not path.is_absolute() and path.is_relative_to(prefix):
            path = path.relative_to(prefix)
            break
    try:
        target = (real_root / path).resolve()
        target.exists()  # raises for a name that is too long
    except (OSError, RuntimeError) as error:
        raise ToolError(f"{name} is not a usable file name: it is too long, or a loop of links.") from error
    if not target.is_relative_to(real_root):
        raise ToolError(f"{name} is outside the output folder. Use a plain name such as result.txt.")
    asked = () if path.is_absolute() else path.parts
    if any(part.startswith(".") for part in (*asked, *target.relative_to(real_root).parts)):
        raise ToolError(f"{name} is a hidden file or goes through '..', which is refused.")
    return target


def shown(path: Path) -> str:
    """A path as short as the current folder allows."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


class Workspace:
    def __init__(self, root: Path, run: Run, home: Path) -> None:
        self.root, self._run, self._home = root, run, home.resolve()
        self._changes = FileChanges(run.journal, run.id)

    def resolve(self, name: str) -> Path:
        path = confine(self.root, name)
        if path.is_relative_to(self._home) and not self.root.resolve().is_relative_to(self._home):
            raise ToolError(f"{name} is in research-agent's own data folder, which is refused.")
        return path

    def written(self) -> list[Path]:
        return self._changes.written()

    def write(self, name: str, content: bytes, *, append: bool = False) -> Path:
        path = self.resolve(name)
        # 256 shared locks: two runs that append to one file take turns, and lock files do not pile up.
        lock = self._run.journal.lock("file-" + hashlib.sha256(bytes(path)).hexdigest()[:2])
        try:
            with self._run.changing() as change, lock:
                key = f"{change}/{digest(content)}"
                if not self._changes.was_applied(key):
                    self._apply(key, path, content, append)
        except (NotADirectoryError, FileExistsError) as error:
            raise ToolError(f"Part of the path {name} is a file, not a folder. Use another name.") from error
        except OSError as error:
            raise UserError(
                f"Cannot write {shown(path)}: {error.strerror}. Any old version is unchanged.",
                next_step="Free some disk space or check the folder's permissions, "
                f"then `research-agent runs resume {self._run.id}`.",
            ) from error
        return path

    def _apply(self, key: str, path: Path, content: bytes, append: bool) -> None:
        if path == self.root.resolve() or (path.exists() and not path.is_file()):
            raise ToolError(f"{shown(path)} is not a file. Give a file name such as result.txt.")
        if len(content) + (path.stat().st_size if path.exists() else 0) > MAX_FILE_BYTES:
            raise ToolError(f"Files over {MAX_FILE_BYTES // 2**20} MB are not written or replaced. Use another name.")
        old = path.read_bytes() if path.exists() else None
        new = (old or b"") + content if append else content
        self._changes.intend(key, path, old, new)
        replace_file(path, new)
        self._changes.confirm(key)
