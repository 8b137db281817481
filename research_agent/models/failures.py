"""What a model server's refusal means, and what to tell the user. Servers agree on wording more than on codes."""

import re

from research_agent.errors import ContextOverflowError, SetupError, UserError
from research_agent.i18n import tr
from research_agent.models.completion import ServerError
from research_agent.settings import Settings
from research_agent.text.plain import printable, shorten

_OUT_OF_MONEY = re.compile(
    "insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded|credit balance is too low"
)
_OVERFLOW = re.compile(
    r"context[ _](length|size|window|limit)|(prompt|input) (is )?too long|exceeds the maximum number of tokens"
    r"|reduce the length of the messages|maximum (prompt|model) length|\bn_ctx\b|model token limit"
    r"|`inputs` (tokens|must have less)|too many input tokens|range of input length",
    re.IGNORECASE,
)
_CONTEXT = re.compile(
    r"(?:maximum (?:context|prompt) length is|n_ctx|token limit|must be <=|must have less than|tokens allowed"
    r"|context (?:length|size) of(?: only)?)[ :(]+(\d{3,9})\b|> (\d{3,9}) maximum"
)
_PROMPT = re.compile(r"\b(\d{1,9}) (?:in the messages|input tokens|of text input|`inputs` tokens)")
_REQUESTED = re.compile(r"\brequested:? (\d{1,9})\b(?! (?:tokens|output))", re.IGNORECASE)
_ALLOWANCE = re.compile(r"tokens per min.{0,20}?Limit:? (\d{3,9})\b", re.IGNORECASE)
_BAD_KEY = re.compile("(incorrect|invalid|valid) api[ _]key|api key not valid", re.IGNORECASE)
_FILTERED = re.compile("content_filter|content_policy|content management policy", re.IGNORECASE)
_NO_TOOLS = re.compile(r"not support (tools|function)|tools param requires|tool choice requires|Function tools with")
_STATED_WAIT = re.compile(
    r"(?:retryDelay\W+|(?:try again|retry) (?:in|after) )((?:[\d.]{1,20} ?[a-z]{1,12} ?){1,3})", re.I
)
_SECONDS_IN = {"ms": 0.001, "mil": 0.001, "h": 3600, "m": 60, "s": 1}


class RejectedCallError(UserError):
    """The server found the model's own tool call invalid; the model can be asked again."""


class RefusalError(UserError):
    """The model, or its provider's filter, declined. The same prompt would be declined again."""


class NoAnswerError(Exception):
    """The connection failed or fell silent. Its cause is the SDK's error."""

    def __init__(self, *, timed_out: bool) -> None:
        self.timed_out = timed_out


def overflow_error() -> ContextOverflowError:
    return ContextOverflowError(
        tr("The prompt does not fit the model's context."),
        next_step=tr(
            "Shorten the task, choose fewer --tools, or give the model and --context-tokens a larger context."
        ),
    )


def refusal_error(words: str, *, by_filter: bool) -> RefusalError:
    problem = tr("The provider's content filter stopped the request.") if by_filter else tr("The model refused.")
    return RefusalError(
        f"{problem} {_on_one_line(words)}".strip(), next_step=tr("Reword the task, or try another --model.")
    )


def is_overflow(error: ServerError) -> bool:
    return error.status == 413 or bool(_OVERFLOW.search(_all_of(error)) or _exceeded_allowance(error))


def is_transient(error: ServerError) -> bool:
    """Whether the same request may succeed later."""
    busy = error.status in (408, 409, 429) or error.status >= 500
    return busy and not (_is_out_of_money(error) or is_overflow(error) or _is_filtered(error))


def is_about_the_request(error: ServerError) -> bool:
    """Whether the same prompt may succeed with other parameters."""
    known = (is_overflow, _is_out_of_money, _is_bad_key, _is_rejected_call, _is_filtered)
    return error.status in (400, 422, 500, 501) and not any(is_it(error) for is_it in known)


def stated_context(error: ServerError) -> int | None:
    """The most tokens that one request may have, where an overflow names that."""
    named = _CONTEXT.search(str(error))
    size = int(named[1] or named[2]) if named else _exceeded_allowance(error) or error.details.get("n_ctx")
    return size if isinstance(size, int) and size > 0 else None


def stated_prompt(error: ServerError, reply_limit: int) -> int | None:
    """The prompt's share of an overflow, where the server counted the reply's limit as well."""
    if prompt := _number(_PROMPT, error):
        return prompt
    requested = _number(_REQUESTED, error)
    return requested - reply_limit if requested > reply_limit else None


def affordable_reply(error: ServerError) -> int:
    """The reply's limit that the account's credit would cover, or 0."""
    return _number(re.compile(r"can only afford (\d{1,9})\b"), error) if error.status == 402 else 0


def asked_wait(error: ServerError) -> float | None:
    """The seconds that the server asks for: in its header, or in its body as "20s", "1m2.5s" or "20 seconds"."""
    if error.retry_after is not None:
        return error.retry_after
    waits = [
        sum(
            float(number) * _SECONDS_IN[unit]
            for number, unit in re.findall(r"(\d+(?:\.\d+)?) ?(ms|mil|[hms])", stated.lower())
        )
        for stated in _STATED_WAIT.findall(f"{error} {error.details.get('details')}")
    ]
    return max(waits, default=0) or None


def explain(error: ServerError, settings: Settings) -> UserError:
    endpoint = settings.endpoint
    said = _on_one_line(settings.redact(str(error)))
    about = {"host": endpoint.host, "said": said}
    # A rejected key is echoed in part, so that message is never shown.
    if _is_bad_key(error):
        step = tr("Set a valid {variable}.", variable=endpoint.key_variable)
        return SetupError(tr("{host} rejected the API key.", **about), next_step=step)
    if _is_out_of_money(error):
        return UserError(
            tr("The model account is out of quota: {said}", **about),
            next_step=tr("Add credit, raise its limit, or use --no-model."),
        )
    if _is_filtered(error):
        return refusal_error(said, by_filter=True)
    if _NO_TOOLS.search(said):
        return SetupError(
            tr("{host} has no native tool calls: {said}", **about), next_step=tr("Use --agent structured-chat.")
        )
    if error.status == 404 or error.details.get("code") == "model_not_found":
        return SetupError(
            tr("{host} has no model {model!r}: {said}", model=endpoint.model, **about),
            next_step=tr("Choose another with --model, and check that OPENAI_BASE_URL ends in /v1.")
            if settings.openai_base_url
            else tr("Choose another with --model; `research-agent doctor --model NAME` lists the nearest."),
        )
    if _exceeded_allowance(error):
        return ContextOverflowError(
            tr("The prompt is larger than {host} allows this account in a minute: {said}", **about),
            next_step=tr("Shorten the task, choose fewer --tools, or raise the account's rate limit."),
        )
    if is_overflow(error):
        return overflow_error()
    if _is_rejected_call(error):
        return RejectedCallError(said, next_step=tr("Try another --agent style."))
    if error.status == 429:
        wait = asked_wait(error)
        return UserError(
            tr("{host} limits the rate of calls (429): {said}", **about),
            next_step=tr("Wait {seconds:.0f} s, or use fewer --jobs.", seconds=wait)
            if wait
            else tr("Wait a while, or use fewer --jobs."),
        )
    return UserError(
        tr("The model server answered {status}: {said}", status=error.status, **about),
        next_step=tr("Try again later, or run `research-agent doctor`."),
    )


def set_up_a_model(settings: Settings | None = None) -> str:
    step = tr(
        "Set OPENAI_API_KEY, name a provider as in --model ollama:qwen3, or set OPENAI_BASE_URL for another server; "
        "and leave out --no-model."
    )
    return " ".join(filter(None, [settings.unused_keys_hint() if settings else None, step]))


def _on_one_line(words: str) -> str:
    return shorten(" ".join(printable(words).split()), 400)


def _number(pattern: re.Pattern[str], error: ServerError) -> int:
    found = pattern.search(re.sub(r"(?<=\d),(?=\d{3}\b)", "", str(error)))
    return int(found[1]) if found else 0


def _exceeded_allowance(error: ServerError) -> int:
    """A minute's tokens, if this one request has more, so that waiting cannot help. Else 0."""
    allowance = _number(_ALLOWANCE, error)
    return allowance if _number(_REQUESTED, error) > allowance else 0


def _all_of(error: ServerError) -> str:
    return f"{error} {error.details.get('type')} {error.details.get('code')}"


def _is_rejected_call(error: ServerError) -> bool:
    return error.details.get("code") == "tool_use_failed"


def _is_filtered(error: ServerError) -> bool:
    return bool(_FILTERED.search(_all_of(error)))


def _is_bad_key(error: ServerError) -> bool:
    return error.status == 401 or (error.status in (400, 403) and bool(_BAD_KEY.search(_all_of(error))))


def _is_out_of_money(error: ServerError) -> bool:
    # Gemini asks for a wait of seconds even when the day's quota is spent.
    spent_for_today = error.status == 429 and "PerDay" in str(error.details.get("details"))
    return error.status == 402 or spent_for_today or bool(_OUT_OF_MONEY.search(_all_of(error)))
