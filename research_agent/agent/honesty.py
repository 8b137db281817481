"""Holding a final answer against what the run really did."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from research_agent.task import read_task, same_file_name
from research_agent.text.plain import language_of
from research_agent.tools.kit import Kit

_SAYS_SAVED = re.compile(
    r"(?:保存|追記|上書き)(?:を|が)?(?:完了)?(?:いた)?(?:しました|した。|しておきました|されました|済み)|書き(?:込み|出し)ました"
    r"|\bI(?: have|'ve)? (?:saved|appended)\b|^(?:saved|appended)\b|\b(?:been|successfully) (?:saved|written) (?:to|in|as)\b",
    re.IGNORECASE | re.MULTILINE,
)
_SAYS_STOCK_CHANGED = re.compile(
    r"(?:減らし|増やし|更新し|追加し|登録し|変更し)(?:ておき)?ました|\b(?:I(?: have|'ve)?|been) (?:reduced|updated|added|marked)\b"
)
_ASKS_STOCK_CHANGE = re.compile(r"減らして|増やして|在庫|使った|食べた|買った|\bpantry\b", re.IGNORECASE)


@dataclass(frozen=True)
class Shortfall:
    """`reminder` goes to the model, once. `notice` goes to the user, in place of an answer that `is_false`."""

    reminder: str
    notice: str
    is_false: bool


def unsaved_files(kit: Kit) -> list[str]:
    written = [path.name for path in kit.workspace.written()]
    return [name for name in kit.task.files_to_write if not any(same_file_name(name, each) for each in written)]


def not_saved_notice(names: list[str], task: str) -> str:
    if language_of(task) == "ja":
        return f"{'、'.join(names)} は保存されていません。" if names else "何も保存されていません。"
    return f"Nothing was saved to {', '.join(names)}." if names else "Nothing was saved."


def find_shortfall(answer: str, kit: Kit, tools: Collection[str]) -> Shortfall | None:
    """What the task asked for, or the answer claims, that did not happen."""
    saved = [*map(str, kit.workspace.written()), *kit.memory.saved_files]
    claims = [line for line in re.split(r"(?<=[。\n])|(?<=\.)\s", answer) if _SAYS_SAVED.search(line)]
    named = [name for claim in claims for name in read_task(claim).files]
    missing = unsaved_files(kit) or [name for name in named if not any(same_file_name(name, each) for each in saved)]
    outside_tool_acted = kit.memory.acted and not kit.task.files_to_write
    asked_to_save = re.search(r"保存|ファイル|メモして|\b(?:save|file)\b", kit.task.text, re.IGNORECASE)
    if (missing or (claims and asked_to_save and not saved)) and not outside_tool_acted:
        remedy = "Call write_file now." if "write_file" in tools else "Save it with a tool, or say that you cannot."
        reminder = f"Nothing has been saved to {', '.join(missing) or 'a file'} yet. {remedy}"
        return Shortfall(reminder, not_saved_notice(missing, kit.task.text), is_false=bool(claims))
    about_stock = "mark_as_used" in tools and (kit.memory.stock or _ASKS_STOCK_CHANGE.search(kit.task.text))
    if about_stock and _SAYS_STOCK_CHANGED.search(answer) and not (kit.memory.changed or kit.memory.acted):
        notice = "在庫は変更されていません。" if language_of(kit.task.text) == "ja" else "The pantry was not changed."
        return Shortfall("The pantry has not been changed. Change it with a tool, or say so.", notice, is_false=True)
    return None
