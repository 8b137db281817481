"""What a run is asked to do. A job is stored with its run, so a new field needs a default."""

from typing import Any

from msgspec import Struct

from research_agent.reports.request import ReportRequest
from research_agent.types import Depth


class TaskJob(Struct, frozen=True, tag_field="job", tag="run"):
    """The run's task, for the agent or the mode with no model. `who` asked, in a chat of several."""

    session: str | None = None
    brief: bool = False  # the answer is read on a phone
    who: str = ""


class ReportJob(Struct, frozen=True, tag_field="job", tag="research"):
    """Format version 1 has no `request`: there, the run's task and `depth` say it all."""

    request: ReportRequest | None = None
    file_path: str | None = None
    append: bool = False
    depth: Depth = "standard"


class ReviseJob(Struct, frozen=True, tag_field="job", tag="revise"):
    """The run's task is the instruction. Without a `file_path`, the `report` (an absolute path) is replaced."""

    report: str
    file_path: str | None = None


class CallJob(Struct, frozen=True, tag_field="job", tag="call"):
    """One tool call, for a command or another program's agent. `named` is the user's own wording, if it is known."""

    tool: str
    args: dict[str, Any]
    session: str | None = None
    named: str = ""


class VerifyJob(Struct, frozen=True, tag_field="job", tag="verify"):
    pass


Job = TaskJob | ReportJob | ReviseJob | CallJob | VerifyJob
