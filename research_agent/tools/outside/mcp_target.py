"""What an --mcp value names. Needs no SDK."""

import importlib.util
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import PurePath
from urllib.parse import urlsplit

from research_agent.errors import SetupError
from research_agent.i18n import tr

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)


@dataclass(frozen=True)
class Target:
    """`words` is a command, or one URL. `variables` are the NAME=VALUE words before it."""

    words: list[str]
    variables: dict[str, str]

    @property
    def is_url(self) -> bool:
        return self.words[0].lower().startswith(("http://", "https://"))

    @property
    def label(self) -> str:
        """Enough to tell which server it is, and none of the places where keys are put."""
        if self.is_url:
            return urlsplit(self.words[0]).netloc.rpartition("@")[2]
        program, *rest = [word for word in self.words if word not in ("-y", "-m", "run")] or self.words
        named = [word for word in rest[:1] if not word.startswith("-") and "=" not in word and "://" not in word]
        return " ".join(PurePath(word).name for word in (program, *named))


def read_target(text: str) -> Target:
    """Split as a shell would, though none is run. `$NAME` in a variable's value comes from our environment."""
    variables = {}
    try:
        words = [word.strip('"') for word in shlex.split(text, posix=False)] if os.name == "nt" else shlex.split(text)
        while words and (assignment := _ASSIGNMENT.fullmatch(words[0])):
            variables[assignment[1]] = re.sub(r"\$\{(\w+)\}|\$(\w+)", _value_of, assignment[2])
            del words[0]
        target = Target([os.path.expanduser(word) for word in words], variables)  # noqa: PTH111
        if not words or not target.label:
            raise ValueError(tr("it names no command or host"))
    except ValueError as error:
        raise SetupError(
            tr("Cannot read --mcp: {reason}.", reason=error),
            next_step=tr('Give a URL, or a command such as --mcp "python server.py".'),
        ) from None
    return target


def require_sdk() -> None:
    if importlib.util.find_spec("mcp") is None:
        raise SetupError(tr("MCP needs the mcp extra."), next_step=tr('Run `pip install ".[mcp]"` in the checkout.'))


def _value_of(reference: re.Match[str]) -> str:
    name = reference[1] or reference[2]
    if name not in os.environ:
        raise SetupError(
            tr("--mcp uses ${name}, which is not set.", name=name), next_step=tr("Run `export {name}=...`.", name=name)
        )
    return os.environ[name]
