"""What the bot says to a message. The cause of a failure goes to the log, never to the chat."""

import importlib
import traceback
from collections.abc import Callable

from research_agent.app.runner import Runner
from research_agent.errors import AmbiguousError, SetupError, ToolError, UserError
from research_agent.offline.reading import read_request
from research_agent.runs.run import Watcher
from research_agent.servers.line.events import Message
from research_agent.text.plain import printable
from research_agent.types import Result

# A message that the process has died on this often is not tried again.
MAX_STARTS = 5

_FAILED = "すみません、うまく処理できませんでした。しばらくしてからもう一度お試しください。"
_NO_ANSWER = "お返事できる内容がありませんでした。"
_NO_MODEL = (
    "AIモデルが設定されていないため、在庫の確認や変更、そのほかのご質問にはお答えできません。"
    "天気は「札幌の明日の天気」のように聞いてください。"
)
_WHICH_PLACE = "どこの天気か分かりませんでした。「東京都府中市の天気」のように、都道府県と市区町村を教えてください。"
_PANTRY_CHANGES = "【在庫の変更】"


class Answerer:
    def __init__(self, runner: Runner, log: Callable[[str], None]) -> None:
        self._runner, self._settings, self._log = runner, runner.settings, log

    def warm_up(self) -> None:
        """Load now what the first message would wait seconds for."""
        if self._settings.has_model:
            for module in ("agent.loop", "pantry.store"):
                importlib.import_module(f"research_agent.{module}")
        self._runner.services.weather()

    def answer(self, message: Message, starts: int) -> str:
        ticket = f"line-{message.id}"
        try:
            if starts > MAX_STARTS:
                raise ToolError(f"It was interrupted {MAX_STARTS} times.")
            if not self._settings.has_model and (excuse := self._excuse_without_model(message.text)):
                return excuse
            # The default watcher approves nothing.
            result = self._runner.run(message.text, Watcher(), session=f"line-{message.chat}", ticket=ticket)
        except Exception as error:  # whatever it is, the chat hears of it and its next message is handled
            expected = isinstance(error, UserError | ToolError)
            self._log(f"Could not answer {message.chat}: {error if expected else traceback.format_exc()}")
            if isinstance(error, AmbiguousError | SetupError) and not self._settings.has_model:
                return _WHICH_PLACE if isinstance(error, AmbiguousError) else _NO_MODEL
            begun = self._runner.services.journal().by_ticket(ticket)
            return self._with_changes(_FAILED, self._runner.result_of(begun).pantry_changes if begun else [])
        self._log(f"{message.chat}: run {result.run_id} {result.status}. {result.error or ''}".strip())
        return self._with_changes(printable(result.answer).strip() or self._in_place_of(result), result.pantry_changes)

    def _in_place_of(self, result: Result) -> str:
        if result.exit_code == SetupError.exit_code and not self._settings.has_model:
            return _WHICH_PLACE
        return _NO_ANSWER if result.status == "done" else _FAILED

    def _with_changes(self, text: str, changes: list[str]) -> str:
        if changes:
            text += f"\n\n{_PANTRY_CHANGES}" + "".join(f"\n・{change}" for change in changes)
        return printable(self._settings.redact(text))

    def _excuse_without_model(self, text: str) -> str | None:
        """A model-free run saves any file that is named. Raises SetupError for what needs a model."""
        saves = read_request(text, self._settings).destination
        return _NO_MODEL if saves and "files" not in (self._settings.tools or ()) else None
