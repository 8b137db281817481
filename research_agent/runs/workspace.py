"""The output folder: the only place that a run writes, atomically and with the old version kept."""

import os
import unicodedata
from pathlib import Path

from research_agent.errors import ToolError, UserError
from research_agent.runs.changes import FileChanges, digest
from research_agent.runs.run import Run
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

    def write(self, name: str, content: bytes, *, append: bool = False, preamble: bytes = b"") -> Path:
        """`preamble`, such as a byte order mark, goes first unless the file is added to."""
        path = self.resolve(name)

        def changed(old: bytes | None) -> bytes:
            return (old if append and old else preamble) + content

        try:
            _check_writable(path, self.root, len(content))
            with self._run.changing() as change:
                self._changes.make(f"{change}/{digest(content)}", path, changed)
        except (NotADirectoryError, FileExistsError) as error:
            raise ToolError(f"Part of the path {name} is a file, not a folder. Use another name.") from error
        except OSError as error:
            raise UserError(
                f"Cannot write {shown(path)}: {error.strerror}. Any old version is unchanged.",
                next_step="Free some disk space or check the folder's permissions, then resume the run.",
            ) from error
        return path


def _check_writable(path: Path, root: Path, size: int) -> None:
    if path == root.resolve() or (path.exists() and not path.is_file()):
        raise ToolError(f"{shown(path)} is not a file. Give a file name such as result.txt.")
    if size + (path.stat().st_size if path.exists() else 0) > MAX_FILE_BYTES:
        raise ToolError(f"Files over {MAX_FILE_BYTES // 2**20} MB are not written or replaced. Use another name.")
    # A rename would replace it whatever its mode.
    if path.exists() and not path.stat().st_mode & 0o222:
        raise ToolError(f"{shown(path)} is read-only. Use another name.")
