"""Finding the documents under a path. This runs over every file for every question, so it avoids `Path`."""

import os
import stat
from dataclasses import dataclass, field

from research_agent.errors import SetupError

SUFFIXES = (".txt", ".md", ".markdown", ".html", ".htm", ".pdf", ".docx", ".csv", ".tsv", ".json")
# Named as skipped, since their owner would expect them to be searched.
UNREADABLE_SUFFIXES = (".doc", ".xls", ".xlsx", ".ppt", ".pptx", ".odt", ".rtf")
_ALL_SUFFIXES = SUFFIXES + UNREADABLE_SUFFIXES
_NEXT_STEP = "Give --docs a file, or a folder of txt, md, html, pdf, docx, csv, tsv or json files."


@dataclass
class Listing:
    """Files by their name below the path ("" for the path itself): a stamp that any change alters, or a problem."""

    stamps: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)


def list_documents(path: str, *, without: str) -> Listing:
    """The documents in the file or folder `path`, apart from the folder `without`."""
    listing = Listing()
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise SetupError(f"Cannot read {path}: {reason}.", next_step=_NEXT_STEP) from error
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
            listing.problems[folder] = f"The folder cannot be opened: {error.strerror}."
    if not listing.stamps:
        why = "".join(f" {name or path}: {reason}" for name, reason in list(listing.problems.items())[:1])
        raise SetupError(f"There are no documents in {path}.{why}", next_step=_NEXT_STEP)
    return listing


def _list_folder(root: str, folder: str, listing: Listing) -> list[str]:
    """Add the folder's own files to `listing`, and return its folders."""
    folders = []
    with os.scandir(root + folder) as entries:
        for entry in entries:
            name = entry.name
            if name.startswith((".", "~$")):
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(folder + name + os.sep)
            # A link leads either out of the folder, or to a file that is listed anyway or hidden on purpose.
            elif (lower := name.lower()).endswith(_ALL_SUFFIXES) and not entry.is_symlink():
                if lower.endswith(UNREADABLE_SUFFIXES):
                    listing.problems[folder + name] = "This format cannot be read; save it as PDF, docx or CSV."
                    continue
                try:
                    listing.stamps[folder + name] = _stamp(entry.stat())
                except OSError as error:
                    listing.problems[folder + name] = f"It cannot be opened: {error.strerror}."
    return folders


def _stamp(status: os.stat_result) -> str:
    # ctime catches a copy that keeps the old date and size, and mended permissions.
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
