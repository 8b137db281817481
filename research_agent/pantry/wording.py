"""The stock in a few lines that fit a phone, in the language of whoever asked."""

from collections.abc import Sequence

from research_agent.pantry.items import Change, ChangeSet, Item
from research_agent.pantry.packs import Need
from research_agent.pantry.store import Pantry
from research_agent.types import Language

MAX_LINES = 10
_NAMES_IN_A_PLACE = 12


def pick(language: Language, japanese: str, english: str) -> str:
    return japanese if language == "ja" else english


def bullets(lines: Sequence[str], language: Language) -> list[str]:
    more = len(lines) - MAX_LINES
    rest = [pick(language, f"ほか{more}件", f"and {more} more")] if more > 0 else []
    return [pick(language, "・", "- ") + line for line in [*lines[:MAX_LINES], *rest]]


def pack_line(item: Item, pantry: Pantry, language: Language) -> str:
    return f"{item.product} {item.quantity}{_aside([item.location, _date(item, pantry, language)], language)}"


def overview(items: Sequence[Item], language: Language) -> list[str]:
    """A line for each place."""
    places: dict[str, list[str]] = {}
    for item in items:
        places.setdefault(item.location, []).append(f"{item.product} {item.quantity}")
    lines = []
    for place, foods in places.items():
        more = len(foods) - _NAMES_IN_A_PLACE
        rest = [pick(language, f"ほか{more}件", f"and {more} more")] if more > 0 else []
        lines.append(
            (f"{place}: " if place else "") + pick(language, "、", ", ").join(foods[:_NAMES_IN_A_PLACE] + rest)
        )
    return bullets(lines, language)


def need_line(need: Need, language: Language) -> str:
    return need.product + _aside(
        [pick(language, f"残り{need.left}", f"{need.left} left") if need.left else ""], language
    )


def change_line(change: Change, language: Language) -> str:
    """As `Change.describe`, without the id, and with a new pack's date."""
    item = change.item
    day = item.expires_on if change.before is None and item.expires_on else ""
    until = pick(language, f"{day}まで", f"until {day}") if day else ""
    return change.describe(item.product + _aside([item.location, until], language), language)


def history_line(change_set: ChangeSet, language: Language) -> str:
    first, *others = change_set.changes
    marks = [f"+{len(others)}" if others else "", pick(language, "取り消し済み", "undone") if change_set.undone else ""]
    when = change_set.at[5:16].replace("-", "/").replace("T", " ")
    return " ".join(filter(None, [when, change_set.by, change_line(first, language) + _aside(marks, language)]))


def _date(item: Item, pantry: Pantry, language: Language) -> str:
    days = pantry.days_left(item)
    if days is None:
        return ""
    if days < 0:
        return pick(language, f"{-days}日前に期限切れ", f"expired {-days} d ago")
    if days < 2:
        return pick(language, ("今日まで", "明日まで")[days], ("until today", "until tomorrow")[days])
    return (
        pick(language, f"あと{days}日", f"{days} days left")
        if days < 31
        else pick(language, f"{item.expires_on}まで", f"until {item.expires_on}")
    )


def _aside(parts: Sequence[str], language: Language) -> str:
    text = pick(language, "、", ", ").join(filter(None, parts))
    return pick(language, f"（{text}）", f" ({text})") if text else ""
