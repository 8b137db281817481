"""Holding a final answer against what the run really did."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from research_agent.task import read_task, same_file_name
from research_agent.text.plain import language_of
from research_agent.tools.kit import Kit

_CLAIM_CHARS = 400
_SENTENCE_END = re.compile(r"(?<=[。！\n])|(?<=[.!])\s")
# Quoted words are someone else's; a quoted file name is kept.
_QUOTATION = re.compile(r"""```[^`]*+```|^>.*|「[^「」.]*+」|"[^".\n]*+\"""", re.MULTILINE)
_ABOUT_EARLIER = re.compile(
    r"先ほど|さきほど|さっき|前回|以前|昨日|すでに|既に|\d{3,4}年[にの、]|\b(?:earlier|already|previously|last time)\b",
    re.I,
)
_SAYS_SAVED = re.compile(
    r"""(?:保存|追記|上書き|出力)[をが]?(?:完了)?(?:いた|致)?(?:しました|した(?:よ|。|\Z)|しておきました|できました|完了)
      | 書き(?:込み|出し)ました | \.[a-z]{2,4}」?[ ]?(?:に(?:書き|まとめ|記録し)|を作成し)ました
      | \bI(?:[ ]have|'ve)?(?:[ ]\w+)?[ ](?:saved|appended|(?:wrote|written)\b.*\.[a-z]{2,4})\b
      | \A\W*(?:done\W+|successfully[ ])?(?:saved|appended)\b""",
    re.IGNORECASE | re.VERBOSE,
)
# The passive is also how facts are told (正倉院に保存されました), so it counts only when saving was asked for.
_SAYS_IT_WAS_SAVED = re.compile(
    r"保存(?:されました|されています|済み)|\b(?:been|was|were|is|are)(?: \w+)? (?:saved|written)\b", re.IGNORECASE
)
_SOMEONE_ELSE = re.compile(r"(?<!私)(?<!結果)(?<!内容)(?<!保存)が[^、]*(?:保存|出力)し|は.*を.*(?:保存|出力)し")
_ASKS_TO_SAVE = re.compile(
    r"""(?:保存|追記|メモ|ファイルに(?:書い|残し|まとめ|出力))(?:し?て(?!あ|い[るたま]|た)|しといて|を?お願い|\W?\Z)
      | (?:\A|[.,][ ]|\b(?:and|then|please|(?:can|could|would)[ ]you)[ ])(?:save|append)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_SAYS_STOCK_CHANGED = re.compile(
    r"""(?:減らし|増やし|(?:更新|追加|登録|変更)(?:いた|され)?し?|[個つ本袋\d]にし)(?:ておき)?ました
      | (?:\bI(?:[ ]have|'ve)?|\bbeen|\A\W*)[ ]?(?:reduced|updated|added|marked|removed|decreased)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKS_CHANGE = re.compile(
    r"(?:減ら|増や|追加|登録|更新|変更|に)して(?!い[るたま]|あ|た|くれた)|(?:使っ|食べ|飲ん|買っ|買ってき)[ただ](?!.*[?？か]\W*\Z)"
    r"|\A(?:please |can you )?(?:reduce|add|update|use|mark|remove)\b|\A(?:I|we) (?:\w+ )?(?:used|ate|bought|drank)\b",
    re.IGNORECASE,
)
_INQUIRES = re.compile(r"[?？]|か\W*\Z|教えて|調べて|見せて|\A(?:what|how|did|show|tell|research)\b", re.IGNORECASE)
_ABOUT_STOCK = re.compile(r"在庫|残り|数量|\d\s?(?:個|つ|本|袋|缶|パック)|\b(?:pantry|stock|left)\b", re.IGNORECASE)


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
    sentences = [each.strip()[-_CLAIM_CHARS:] for each in _SENTENCE_END.split(_QUOTATION.sub("…", answer))]
    return _saving_shortfall(sentences, kit, tools) or _stock_shortfall(sentences, kit, tools)


def _saving_shortfall(sentences: list[str], kit: Kit, tools: Collection[str]) -> Shortfall | None:
    was_asked = bool(kit.task.files_to_write or _ASKS_TO_SAVE.search(kit.task.text))
    claims = [each for each in sentences if _SAYS_SAVED.search(each) or (was_asked and _SAYS_IT_WAS_SAVED.search(each))]
    missing = unsaved_files(kit)
    if not missing:
        if kit.memory.acted:  # an outside tool may have saved anything, anywhere
            return None
        claims = [each for each in claims if not _ABOUT_EARLIER.search(each)]
        if not was_asked:
            claims = [] if _INQUIRES.search(kit.task.text) and kit.memory.saved_files else claims
            claims = [each for each in claims if not _SOMEONE_ELSE.search(each)]
        saved = [*map(str, kit.workspace.written()), *kit.memory.saved_files]
        named = dict.fromkeys(name for claim in claims for name in _destinations(claim))
        missing = [name for name in named if not any(same_file_name(name, each) for each in saved)]
        if not missing and not (claims and was_asked and not kit.workspace.written() and not kit.memory.changed):
            return None
    remedy = "Call write_file now." if "write_file" in tools else "Save it with a tool, or say that you cannot."
    reminder = f"Nothing has been saved to {', '.join(missing) or 'a file'} yet. {remedy}"
    return Shortfall(reminder, not_saved_notice(missing, kit.task.text), is_false=bool(claims))


def _destinations(claim: str) -> list[str]:
    """In 「a.txtを読んでb.txtに保存しました」, only b.txt is said to be saved."""

    def is_destination(name: str) -> bool:
        before, _, after = claim.rpartition(name)
        japanese = re.match(
            r"\W{0,2}(?:というファイル)?(?:に(?!つい|あ|よ|書かれ)|へ|として|を(?:作成|保存|上書き))", after
        )
        return bool(japanese or re.search(r"\b(?:to|in|into|as|saved)(?: the file)?\W{1,3}\Z", before, re.IGNORECASE))

    return list(filter(is_destination, read_task(claim).files))


def _stock_shortfall(sentences: list[str], kit: Kit, tools: Collection[str]) -> Shortfall | None:
    task, memory = kit.task.text, kit.memory
    if "mark_as_used" not in tools or memory.changed or memory.acted:
        return None
    claims = [each for each in sentences if _SAYS_STOCK_CHANGED.search(each) and not _ABOUT_EARLIER.search(each)]
    said_of_stock = bool(_ABOUT_STOCK.search(" ".join(sentences)))
    if _ASKS_CHANGE.search(task) and not kit.task.is_plain_research:
        expected = bool(memory.stock or _ABOUT_STOCK.search(task) or re.search("在庫|pantry", " ".join(claims)))
    else:  # 「1番」, in answer to "which one?"
        expected = bool(memory.stock) and not _INQUIRES.search(task) and (said_of_stock or not kit.pages)
    if not (claims and expected):
        return None
    notice = "在庫は変更されていません。" if language_of(task) == "ja" else "The pantry was not changed."
    return Shortfall("The pantry has not been changed. Change it with a tool, or say so.", notice, is_false=True)
