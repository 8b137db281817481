"""The output folder: the only place that a run writes, atomically and with the old version kept."""

import contextlib
import unicodedata
from pathlib import Path

from research_agent.errors import ToolError, UserError, reason_of
from research_agent.i18n import tr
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
        raise ToolError(tr("{name!r} is not a usable file name. Use a plain name such as result.txt.", name=name))
    path, real_root = Path(name), root.resolve()
    for prefix in (Path(shown(root.absolute())), Path(root.name), Path("outputs")):
        if prefix.parts and not path.is_absolute() and path.is_relative_to(prefix):
            path = path.relative_to(prefix)
            break
    try:
        target = _as_stored(real_root / path).resolve()
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            target.stat()  # newer Pythons' `exists` and `resolve` pass over a name that is too long, or a loop
    except (OSError, RuntimeError) as error:
        raise ToolError(
            tr("{name} is not a usable file name: it is too long, or a loop of links.", name=name)
        ) from error
    if not target.is_relative_to(real_root):
        raise ToolError(tr("{name} is outside the output folder. Use a plain name such as result.txt.", name=name))
    asked = () if path.is_absolute() else path.parts
    if any(part.startswith(".") for part in (*asked, *target.relative_to(real_root).parts)):
        raise ToolError(tr("{name} is a hidden file or goes through '..', which is refused.", name=name))
    return target


def _as_stored(path: Path) -> Path:
    """`path` as the folder spells it: a file that came from a Mac has its kana and accents decomposed."""
    if path.exists() or unicodedata.is_normalized("NFD", str(path)) or path == path.parent:
        return path
    folder = _as_stored(path.parent)
    entries = folder.iterdir() if folder.is_dir() and not (folder / path.name).exists() else ()
    return next((each for each in entries if unicodedata.normalize("NFC", each.name) == path.name), folder / path.name)


def is_utf8(content: bytes) -> bool:
    return content.decode(errors="replace").encode() == content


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
            raise ToolError(tr("{name} is in research-agent's own data folder, which is refused.", name=name))
        return path

    def written(self) -> list[Path]:
        return self._changes.written()

    def write(
        self, name: str, content: bytes, *, append: bool = False, preamble: bytes = b"", gap: bool = False
    ) -> Path:
        """`preamble`, such as a byte order mark, goes first unless the file is added to. `gap` is an empty line."""
        path = self.resolve(name)

        def changed(old: bytes | None) -> bytes:
            if not (append and old):
                return preamble + content
            if not is_utf8(old):
                raise ToolError(
                    tr("{name} is not UTF-8 text, and appending would garble it. Use another file.", name=name)
                )
            return old + (b"\n" * (2 - old[-2:].count(b"\n")) if gap else b"") + content

        try:
            _check_writable(path, self.root, len(content))
            with self._run.changing() as change:
                self._changes.make(f"{change}/{digest(content)}", path, changed)
        except (NotADirectoryError, FileExistsError) as error:
            raise ToolError(
                tr("Part of the path {name} is a file, not a folder. Use another name.", name=name)
            ) from error
        except OSError as error:
            raise UserError(
                tr(
                    "Cannot write {path}: {reason}. Any old version is unchanged.",
                    path=shown(path),
                    reason=reason_of(error),
                ),
                next_step=tr("Close the file, free some disk space or check the permissions, then resume the run."),
            ) from error
        return path


def _check_writable(path: Path, root: Path, size: int) -> None:
    if path == root.resolve() or (path.exists() and not path.is_file()):
        raise ToolError(tr("{path} is not a file. Give a file name such as result.txt.", path=shown(path)))
    if size + (path.stat().st_size if path.exists() else 0) > MAX_FILE_BYTES:
        raise ToolError(
            tr("Files over {limit} MB are not written or replaced. Use another name.", limit=MAX_FILE_BYTES // 2**20)
        )
    # A rename would replace it whatever its mode.
    if path.exists() and not path.stat().st_mode & 0o222:
        raise ToolError(tr("{path} is read-only. Use another name.", path=shown(path)))
