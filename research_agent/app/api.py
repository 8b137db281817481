"""The Python API."""

import os
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from research_agent.app.runner import Runner
from research_agent.app.services import Services
from research_agent.errors import SetupError, ToolError
from research_agent.i18n import tr, use_language
from research_agent.reports.options import report_request
from research_agent.runs.run import Watcher
from research_agent.settings import load_settings
from research_agent.types import Claim, Depth, Result

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool


class ResearchAgent:
    """Keyword arguments are settings, and win over the environment and the config file.

    `on_progress` gets a line for each step. `approve` is asked before a risky call; without it, those are refused.
    """

    def __init__(
        self,
        *,
        on_progress: Callable[[str], None] | None = None,
        approve: Callable[[str], bool] | None = None,
        **settings: Any,
    ) -> None:
        self._runner = Runner(Services(load_settings(**settings)))
        if language := self._runner.settings.language:
            use_language(language)
        silent = Watcher()
        self._watcher = Watcher(note=on_progress or silent.note, approve=approve or silent.approve)

    def run(self, task: str, *, session: str | None = None) -> Result:
        """Do a task. Runs with the same `session` are one conversation."""
        return self._runner.run(task, self._watcher, session=session)

    def research(
        self,
        question: str,
        *,
        depth: Depth = "standard",
        file_path: str | None = None,
        language: str | None = None,
        length: int | None = None,
        sites: Sequence[str] = (),
        exclude_sites: Sequence[str] = (),
        since: str | date | None = None,
    ) -> Result:
        """Write a cited report, which is the result's `answer`, and save it under the output folder if asked."""
        try:
            request = report_request(
                question,
                depth=depth,
                language=language,
                length=length,
                sites=sites,
                exclude_sites=exclude_sites,
                since=since,
            )
        except ToolError as error:
            raise SetupError(str(error), next_step=tr("Correct that argument.")) from None
        return self._runner.research(request, self._watcher, file_path)

    def revise(self, report: str | Path, instruction: str, *, file_path: str | None = None) -> Result:
        """Change a saved report and check it again. It is replaced, unless `file_path` names another file."""
        return self._runner.revise(report, instruction, self._watcher, file_path)

    def verify(self, report: str | Path) -> list[Claim]:
        """Check a Markdown report, given as text or as the Path of a file, against the pages that it cites."""
        from research_agent.app.verifying import verify

        return verify(self._runner.services, report, self._watcher)

    def langchain_tools(self) -> list["BaseTool"]:
        """The chosen bundles, for an agent of your own. Each call is guarded, and is a run that can be undone."""
        from langchain_core.tools import ToolException

        session = f"tools-{os.urandom(8).hex()}"

        def calling(name: str) -> Callable[..., str]:
            def call(**args: Any) -> str:
                result = self._runner.call(name, args, self._watcher, session)
                if result.status == "failed":
                    raise ToolException(result.error)
                return result.answer

            return call

        return [tool.as_langchain(calling(tool.name)) for tool in self._runner.tools()]

    def close(self) -> None:
        """Stop any MCP servers that were started."""
        self._runner.services.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
