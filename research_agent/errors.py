"""Errors, split by who can act on them."""

import errno

from research_agent.i18n import tr


class ToolError(Exception):
    """Something else can be tried: the model's next observation, or a page that a report skips.

    A command that has nothing else to try prints it and exits 1.
    """


class UnreachableError(ToolError):
    """No connection to the host could be made."""


class AmbiguousError(ToolError):
    """A name fits several things; the message lists them. A command exits 2."""


class UserError(Exception):
    """Only the user can fix this; the run stops and says how."""

    exit_code = 1

    def __init__(self, problem: str, *, next_step: str) -> None:
        super().__init__(f"{problem}\n" + tr("Next: {step}", step=next_step))
        self.problem, self.next_step = problem, next_step


class SetupError(UserError):
    """Wrong usage or missing set-up."""

    exit_code = 2


class ContextOverflowError(UserError):
    """The prompt is too long for the model; whoever built it retries with a shorter one."""


class BudgetError(Exception):
    """A limit on steps, time or cost was reached; whoever holds findings hands them over."""


def reason_of(error: Exception) -> str:
    """The system's words, which Python gives in English whatever the locale."""
    if not isinstance(error, OSError):
        return str(error)
    reasons = {
        errno.ENOENT: tr("No such file or directory"),
        errno.EACCES: tr("Permission denied"),
        errno.EISDIR: tr("Is a directory"),
        errno.ENOTDIR: tr("Not a directory"),
        errno.ENOSPC: tr("No space left on device"),
        errno.EROFS: tr("Read-only file system"),
        errno.ENAMETOOLONG: tr("File name too long"),
        errno.EADDRINUSE: tr("Address already in use"),
    }
    return reasons.get(error.errno or 0) or error.strerror or str(error)


def exit_code_of(error: UserError | ToolError | BudgetError) -> int:
    if isinstance(error, UserError):
        return error.exit_code
    return 2 if isinstance(error, AmbiguousError) else 3 if isinstance(error, BudgetError) else 1
