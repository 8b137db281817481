"""What a model server's refusal means, and what to tell the user. Servers agree on wording more than on codes."""

import re
import time
from email.utils import parsedate_to_datetime

from research_agent.errors import ContextOverflowError, SetupError, UserError
from research_agent.i18n import tr
from research_agent.models.completion import ServerError
from research_agent.settings import Settings
from research_agent.text.plain import shorten

_OUT_OF_MONEY = re.compile(
    "insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded|credit balance is too low"
)
_OVERFLOW = re.compile(
    r"context[ _](length|size|window|limit)|(prompt|input) (is )?too long|exceeds the maximum number of tokens"
    r"|reduce the length of the messages|maximum (prompt|model) length",
    re.IGNORECASE,
)
_BAD_KEY = re.compile("(incorrect|invalid|valid) api[ _]key|api key not valid", re.IGNORECASE)


class RejectedCallError(UserError):
    """The server found the model's own tool call invalid; the model can be asked again."""


class NoAnswerError(Exception):
    """The connection failed or fell silent. Its cause is the SDK's error."""

    def __init__(self, *, timed_out: bool) -> None:
        self.timed_out = timed_out


def overflow_error() -> ContextOverflowError:
    return ContextOverflowError(
        "The prompt does not fit the model's context.",
        next_step="Shorten the task, choose fewer --tools, or give the model and --context-tokens a larger context.",
    )


def is_overflow(error: ServerError) -> bool:
    return error.status == 413 or bool(_OVERFLOW.search(_all_of(error)))


def is_transient(error: ServerError) -> bool:
    """Whether the same request may succeed later."""
    busy = error.status in (408, 409, 429) or error.status >= 500
    return busy and not (_is_out_of_money(error) or is_overflow(error))


def is_about_the_request(error: ServerError) -> bool:
    """Whether the same prompt may succeed with other parameters."""
    known = is_overflow(error) or _is_out_of_money(error) or _is_bad_key(error) or is_rejected_call(error)
    return error.status in (400, 422, 500, 501) and not known


def is_rejected_call(error: ServerError) -> bool:
    return error.details.get("code") == "tool_use_failed"


def stated_context(error: ServerError) -> int | None:
    """The size of the context, where an overflow names it."""
    named = re.search(r"maximum context length is (\d{3,9})\b", str(error))
    size = int(named[1]) if named else error.details.get("n_ctx")
    return size if isinstance(size, int) and size > 0 else None


def stated_prompt(error: ServerError) -> int | None:
    """The prompt's share of an overflow, where the server counted the reply's limit as well."""
    named = re.search(r"\b(\d{1,9}) (?:in the messages|input tokens|of text input)", str(error))
    return int(named[1]) if named else None


def seconds_to_wait(retry_after: str) -> float | None:
    """A Retry-After header is a number of seconds or a date."""
    if re.fullmatch(r"\d+(\.\d+)?", retry_after):
        return float(retry_after)
    try:
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None


def explain(error: ServerError, host: str, settings: Settings) -> UserError:
    # A rejected key is echoed in part, so that message is never shown.
    if _is_bad_key(error):
        return SetupError(f"{host} rejected the API key.", next_step="Set a valid OPENAI_API_KEY.")
    said = shorten(" ".join(settings.redact(str(error)).split()), 300)
    if _is_out_of_money(error):
        return UserError(
            f"The model account is out of quota: {said}", next_step="Add credit, raise its limit, or use --no-model."
        )
    if error.status == 404 or error.details.get("code") == "model_not_found":
        return SetupError(
            f"{host} has no model {settings.model!r}: {said}",
            next_step="Choose another with --model, and check that OPENAI_BASE_URL ends in /v1.",
        )
    if is_overflow(error):
        return overflow_error()
    if is_rejected_call(error):
        return RejectedCallError(said, next_step="Try another --agent style.")
    if re.search(r"not support (?:tools|function)|tools param requires|tool choice requires", said):
        return SetupError(f"{host} has no native tool calls: {said}", next_step="Use --agent structured-chat.")
    if error.status == 429:
        wait = f"Wait {error.retry_after:.0f} s" if error.retry_after else "Wait a while"
        return UserError(f"{host} limits the rate of calls (429): {said}", next_step=f"{wait}, or use fewer --jobs.")
    return UserError(
        f"The model server answered {error.status}: {said}",
        next_step="Try again later, or check --model, OPENAI_BASE_URL and OPENAI_API_KEY.",
    )


def _all_of(error: ServerError) -> str:
    return f"{error} {error.details.get('type')} {error.details.get('code')}"


def _is_bad_key(error: ServerError) -> bool:
    return error.status == 401 or (error.status in (400, 403) and bool(_BAD_KEY.search(_all_of(error))))


def _is_out_of_money(error: ServerError) -> bool:
    return error.status == 402 or bool(_OUT_OF_MONEY.search(_all_of(error)))


def set_up_a_model() -> str:
    return tr("Set OPENAI_API_KEY, or OPENAI_BASE_URL for a local server such as Ollama, and leave out --no-model.")
