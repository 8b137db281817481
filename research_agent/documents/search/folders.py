"""Finding the documents under a path. This runs over every file for every question, so it avoids `Path`."""

import os
import stat
from dataclasses import dataclass, field

from research_agent.documents.readers.extract import SUFFIXES
from research_agent.errors import SetupError, reason_of
from research_agent.i18n import tr

_MAX_NAMED_OF_A_KIND = 3
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


@dataclass
class Listing:
    """Files by their name below the path ("" for the path itself): a stamp that any change alters, or a problem."""

    stamps: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    other_kinds: dict[str, list[str]] = field(default_factory=dict)  # by suffix


def list_documents(path: str, *, without: str) -> Listing:
    """The documents in the file or folder `path`, apart from the folder `without`."""
    listing = Listing()
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError) as error:
        reason = reason_of(error)
        raise _unusable(tr("Cannot read {path}: {reason}.", path=path, reason=reason)) from error
    if not stat.S_ISDIR(status.st_mode):
        return Listing({"": _stamp(status)})
    root = os.path.realpath(path).rstrip(os.sep) + os.sep
    folders = [""]
    while folders:
        folder = folders.pop()
        try:
            if root + folder != without + os.sep or not folder:
                folders += _list_folder(root, folder, listing)
        except OSError as error:
            listing.problems[folder] = tr("The folder cannot be opened: {reason}.", reason=reason_of(error))
    _name_other_kinds(listing)
    if not listing.stamps:
        why = "".join(f" {name or path}: {reason}" for name, reason in list(listing.problems.items())[:1])
        raise _unusable(tr("There are no documents in {path}.", path=path) + why)
    return listing


def _unusable(problem: str) -> SetupError:
    return SetupError(problem, next_step=tr("Give --docs a file, or a folder of text, PDF, Office or CSV files."))


def _name_other_kinds(listing: Listing) -> None:
    """Each by its name, or many of one kind by the first."""
    for names in listing.other_kinds.values():
        if len(names) <= _MAX_NAMED_OF_A_KIND:
            listing.problems |= dict.fromkeys(names, tr("Files of this kind are not read in a folder."))
        else:
            reason = tr("Files of this kind are not read in a folder; there are {count:,}.", count=len(names))
            listing.problems[min(names)] = reason


def _list_folder(root: str, folder: str, listing: Listing) -> list[str]:
    """Add the folder's own files to `listing`, and return its folders."""
    folders = []
    with os.scandir(root + folder) as entries:
        for entry in entries:
            name = entry.name
            if name.startswith((".", "~$")) or (lower := name.lower()) in _SYSTEM_FILES:
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(folder + name + os.sep)
            elif entry.is_symlink():
                # One that stays inside leads to what is listed anyway, or hidden on purpose.
                if not (os.path.realpath(entry.path) + os.sep).startswith(root):
                    listing.problems[folder + name] = tr("It is a link out of the folder. Give it to --docs itself.")
            elif not lower.endswith(SUFFIXES):
                listing.other_kinds.setdefault(lower.rpartition(".")[2] if "." in name else "", []).append(
                    folder + name
                )
            else:
                try:
                    listing.stamps[folder + name] = _stamp(entry.stat())
                except OSError as error:
                    listing.problems[folder + name] = tr("It cannot be opened: {reason}.", reason=reason_of(error))
    return folders


def _stamp(status: os.stat_result) -> str:
    # ctime catches a copy that keeps the old date and size, and mended permissions.
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
