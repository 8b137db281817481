"""What the bot says to a message. The cause of a failure goes to the log, never to the chat."""

import importlib
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from research_agent.app.runner import Runner
from research_agent.errors import AmbiguousError, SetupError, ToolError, UserError
from research_agent.i18n import tr
from research_agent.runs.run import Watcher
from research_agent.servers.line.events import Message
from research_agent.text.files import find_file_names
from research_agent.text.plain import printable
from research_agent.types import Result

# A message that the process has died on this often is not tried again.
MAX_STARTS = 5
MENU = ("在庫", "期限", "買い物", "天気")

_FAILED = "すみません、うまく処理できませんでした。しばらくしてからもう一度お試しください。"
_NO_ANSWER = "お返事できる内容がありませんでした。"
_HELP = (
    "AIモデルが設定されていないため、分かるのは次のような言い方だけです。\n"
    "・在庫／牛乳ある？／期限\n・卵を2個使った／牛乳を1本買った\n・買い物／パンを買い物リストに追加\n"
    "・取り消し／履歴\n・札幌の明日の天気"
)
_UNKNOWN_LOCATION = "この場所の天気は分かりませんでした。「東京都府中市の天気」のように聞いてください。"
_PANTRY_CHANGES = "【在庫の変更】"
_UNDO = "取り消し"


@dataclass(frozen=True)
class Answer:
    """Each of `buttons` sends its own text."""

    text: str
    buttons: Sequence[str] = MENU
    changed_the_pantry: bool = False


class Answerer:
    def __init__(self, runner: Runner, log: Callable[[str], None]) -> None:
        self._runner, self._settings, self._log = runner, runner.settings, log

    def warm_up(self) -> None:
        """Load now what the first message would wait seconds for."""
        for module in ("agent.loop" if self._settings.has_model else "offline.doing", "pantry.store"):
            importlib.import_module(f"research_agent.{module}")
        self._runner.services.weather()

    def answer(self, message: Message, starts: int) -> Answer:
        ticket, settings = f"line-{message.id}", self._settings
        try:
            if starts > MAX_STARTS:
                raise ToolError(tr("It was interrupted {count} times.", count=MAX_STARTS))
            if message.is_location:
                return self._weather_at(message.text)
            # A model-free run saves any file that is named.
            if not settings.has_model and find_file_names(message.text) and "files" not in (settings.tools or ()):
                return Answer(_HELP)
            # The default watcher approves nothing.
            session, who = f"line-{message.chat}", message.sender or message.chat
            result = self._runner.run(message.text, Watcher(), session=session, ticket=ticket, brief=True, who=who)
        except Exception as error:  # whatever it is, the chat hears of it and its next message is handled
            reason = error if isinstance(error, UserError | ToolError) else traceback.format_exc()
            self._log(tr("Could not answer {chat}: {reason}", chat=message.chat, reason=reason))
            begun = self._runner.services.journal().by_ticket(ticket)
            return self._with_changes(_FAILED, self._runner.result_of(begun).pantry_changes if begun else [])
        self._log(f"{message.chat}: run {result.run_id} {result.status}. {result.error or ''}".strip())
        text = printable(settings.redact(result.answer)).strip()
        if settings.has_model or not text:
            return self._with_changes(text or self._in_place_of(result), result.pantry_changes)
        # With no model the answer is code's own, and lists the changes itself.
        is_a_question = result.choices and result.status != "done"
        return Answer(text, [*result.choices, *(() if is_a_question else MENU)], bool(result.pantry_changes))

    def _weather_at(self, address: str) -> Answer:
        from research_agent.weather.describe import describe_for_phone
        from research_agent.weather.finder import UnknownPlaceError

        try:
            return Answer(describe_for_phone(self._runner.services.weather().forecast(address)))
        except (AmbiguousError, UnknownPlaceError):
            return Answer(_UNKNOWN_LOCATION)

    def _in_place_of(self, result: Result) -> str:
        if result.exit_code == SetupError.exit_code and not self._settings.has_model:
            return _HELP
        return _NO_ANSWER if result.status == "done" else _FAILED

    def _with_changes(self, text: str, changes: list[str]) -> Answer:
        if not changes:
            return Answer(text)
        text += f"\n\n{_PANTRY_CHANGES}" + "".join(f"\n・{change}" for change in changes)
        return Answer(printable(self._settings.redact(text)), (_UNDO, *MENU), changed_the_pantry=True)
