"""Doing what a sentence about the stock asks, with no model. Whatever is open changes nothing, and is asked back."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

from research_agent.errors import ToolError
from research_agent.offline.pantry_grammar import Option, PantryRequest
from research_agent.offline.pantry_phrases import Portion, could_be_a_food
from research_agent.pantry.amounts import Quantity, is_container
from research_agent.pantry.items import ChangeSet, Item, Origin
from research_agent.pantry.ledger import ChangedSinceError
from research_agent.pantry.matching import same_name
from research_agent.pantry.naming import SHOWN_CHOICES, SeveralItemsError, UnknownItemError, are_one_food, soonest_first
from research_agent.pantry.packs import OtherUnitError, ShortageError
from research_agent.pantry.store import Pantry
from research_agent.pantry.vocabulary import words_of
from research_agent.pantry.wording import bullets, change_line, history_line, need_line, overview, pack_line, pick

EXPIRING_DAYS = 7
_HISTORY_LINES = 5
_HISTORY_SEARCHED = 200
_NOT_DONE = 2
_COUNTED = ("use", "buy", "increase")
_COMMANDS = {
    "use": "pantry use {name} {count}",
    "finish": "pantry set {name} --amount 0",
    "buy": "pantry add {name} {count}",
    "increase": "pantry add {name} {count}",
    "set": "pantry set {name} --amount {count}",
    "date": "pantry set {name} --expires-on {date}",
    "move": "pantry set {name} --location {place}",
    "remove": "pantry remove {name}",
    "want": "shopping add {name}",
    "unwant": "shopping done {name}",
}


@dataclass(frozen=True)
class PantryReply:
    """Each of `choices` can be sent back as it is. `asked` is for `read_pantry_talk` with the next message."""

    text: str
    exit_code: int = 0
    choices: tuple[str, ...] = ()
    asked: PantryRequest | None = None


class _NoCountError(Exception):
    pass


def carry_out(request: PantryRequest, pantry: Pantry, origin: Origin, *, brief: bool = False) -> PantryReply:
    """A `brief` reply is for a phone, and names no command."""
    return _Talk(request, pantry, origin, brief).reply()


def _is_open(portion: Portion, named: Sequence[Item]) -> bool:
    """Of 10 eggs, 半分 may be half an egg or five, and 1パック any number."""
    is_a_share = not portion.unit and 0 < (portion.amount or 0) < 1 and sum(item.amount for item in named) != 1
    return is_a_share or (is_container(portion.unit) and not any(item.unit for item in named))


class _Talk:
    def __init__(self, request: PantryRequest, pantry: Pantry, origin: Origin, brief: bool) -> None:
        self._request, self._pantry, self._origin, self._brief = request, pantry, origin, brief
        self._language = request.language
        self._at = 0  # the portion in hand

    def reply(self) -> PantryReply:
        pantry, language = self._pantry, self._language
        match self._request.kind:
            case "list":
                lines = overview([item for item in pantry.find([]) if item.amount], language)
                return self._listing(lines, "在庫はありません。", "The pantry is empty.")
            case "ask":
                names = [portion.name for portion in self._request.portions] or [""]
                if not all(could_be_a_food(name) or pantry.find([name]) for name in names if name):
                    return self._unclear()
                return PantryReply("\n".join(line for name in names for line in self._about(name)))
            case "expiring":
                lines = [pack_line(item, pantry, language) for item in pantry.expiring(EXPIRING_DAYS)]
                none = (
                    f"{EXPIRING_DAYS}日以内に期限を迎えるものはありません。",
                    f"Nothing expires within {EXPIRING_DAYS} days.",
                )
                return self._listing(bullets(lines, language), *none)
            case "shopping":
                # Never cut short: it is read in the shop.
                lines = [line for need in pantry.shopping() for line in bullets([need_line(need, language)], language)]
                return self._listing(lines, "買い物リストは空です。", "The shopping list is empty.")
            case "history":
                lines = [history_line(each, language) for each in self._history()]
                if not lines and self._request.portions:
                    return PantryReply("\n".join(self._about(self._request.portions[0].name)))
                return self._listing(bullets(lines, language), "履歴はありません。", "Nothing has been changed yet.")
            case "undo":
                return self._undo()
            case "unclear":
                return self._unclear()
        return self._change()

    def _say(self, japanese: str, english: str) -> str:
        return pick(self._language, japanese, english)

    def _listing(self, lines: Sequence[str], japanese: str, english: str) -> PantryReply:
        return PantryReply("\n".join(lines) or self._say(japanese, english))

    def _history(self) -> list[ChangeSet]:
        """The latest changes, of the foods that are named if any are."""
        names = [portion.name for portion in self._request.portions]
        found = []
        for each in self._pantry.history(_HISTORY_SEARCHED if names else _HISTORY_LINES):
            changes = [c for c in each.changes if not names or any(same_name(name, c.item.product) for name in names)]
            found += [replace(each, changes=tuple(changes))] if changes else []
        return found[:_HISTORY_LINES]

    def _about(self, name: str) -> list[str]:
        words = f"{self._request.place} {name}".strip()
        named = self._pantry.named(words)
        stocked = soonest_first([item for item in named if item.amount])
        alike = [item for item in self._pantry.find([words]) if item.amount and not stocked]
        lines = bullets([pack_line(item, self._pantry, self._language) for item in stocked or alike], self._language)
        if stocked:
            return lines
        if not name:
            return lines or [self._say(f"「{words}」の在庫はありません。", f"Nothing is listed in the {words}.")]
        if name in words_of("categories") and not named:
            none = self._say(f"「{words}」という名前や分類の在庫はありません。", f'Nothing is filed under "{words}".')
            return [none, *lines]
        none = self._say(f"「{words}」は在庫にありません。", f'There is no "{words}" in the pantry.')
        if not (alike or named or self._brief):
            none += self._say(
                "Webで調べるには research-agent research を使います。", " `research-agent research` asks the web."
            )
        return [none + self._say("似た名前のもの:", " With a similar name:") if alike else none, *lines]

    def _unclear(self) -> PantryReply:
        food = next((each.name for each in self._request.portions if self._pantry.packs_of(each.name)), "")
        ja, en = food or "卵", food or "eggs"
        reply = self._refusal(
            f"{food or '在庫'}の話のようですが、読み取れませんでした。"
            f"「{ja}を2個使った」「{ja}を1個買った」「{ja}ある？」のように書いてください。",
            f"That seems to be about {food or 'the stock'}, but was not understood. "
            f'Write it like "I used 2 {en}", "I bought 6 {en}" or "Do we have {en}?".',
            name=food,
        )
        asking = self._say(f"{food}ある？", f"Do we have {food}?")
        finishing = self._say(f"{food}なくなった", f"We're out of {food}")
        return replace(reply, choices=(asking, finishing, self._to_want(food)) if food else ())

    def _undo(self) -> PantryReply:
        try:
            changes = self._pantry.undo_own(self._origin)
        except ChangedSinceError as error:
            return self._refusal(
                f"{error.products}は、そのあとに変更されています。", f"Changed since then: {error.products}."
            )
        if not changes:
            return self._refusal("取り消せるあなたの変更はありません。", "There is no change of yours to undo.")
        lines = bullets([change_line(change, self._language) for change in changes], self._language)
        return PantryReply("\n".join([self._say("取り消しました。", "Undone."), *lines]))

    def _change(self) -> PantryReply:
        def work() -> None:
            for self._at, portion in enumerate(self._request.portions):  # noqa: B020
                self._apply(portion)

        try:
            changes = self._pantry.together(self._origin, work)
        except _NoCountError:
            return self._how_many()
        except SeveralItemsError as error:
            return self._which(error.items)
        except UnknownItemError as error:
            return self._not_found(error.name, error.offers)
        except ShortageError as error:
            name, left = error.item.product, error.left
            return self._refusal(f"{name}の残りは{left}です。", f"{name} has only {left} left.")
        except OtherUnitError as error:
            name, left = error.item.product, error.item.quantity
            return self._refusal(
                f"{name}の在庫は「{left}」です。同じ単位で書いてください。", f"{name} stands at {left}; use that unit."
            )
        except ToolError:
            return self._refusal(
                "その数量や名前、日付は記録できません。",
                "That amount, name or date cannot be stored.",
            )
        if not changes:
            return PantryReply(self._say("すでに買い物リストにあります。", "It is on the shopping list already."))
        lines = bullets([change_line(change, self._language) for change in changes], self._language)
        gone = {
            change.item.product: None
            for change in changes
            if change.before and not change.item.amount and not change.removed
        }
        wants = [
            self._to_want(name)
            for name in gone
            if not any(pack.amount for pack in self._pantry.packs_of(name)) and not self._pantry.is_low(name)
        ]
        return PantryReply("\n".join(lines), choices=(self._say("取り消し", "undo"), *wants))

    def _apply(self, portion: Portion) -> None:
        pantry, kind, name = self._pantry, self._request.kind, portion.name
        named = pantry.named(name, all_whole=True)
        if not named and kind != "unwant" and not (kind in ("buy", "want") and could_be_a_food(name)):
            raise pantry.unknown(name)
        # 「冷蔵庫を捨てた」 is not about the one thing that is in there.
        if any(same_name(name, item.location) and not same_name(name, item.product) for item in named):
            raise UnknownItemError(name, [item.product for item in named])
        if kind in _COUNTED and (portion.amount is None or (kind != "buy" and _is_open(portion, named))):
            raise _NoCountError
        amount = portion.amount or 0
        match kind:
            case "use":
                pantry.use(name, amount, portion.unit)
            case "finish":
                if len(stocked := [item for item in named if item.amount]) > 1:
                    raise SeveralItemsError(stocked)
                pantry.use(name, None)
            case "buy" | "increase":
                self._add(portion, named)
            case "set":
                pantry.edit(name, amount=Quantity(amount, portion.unit))
            case "date":
                pantry.edit(name, expires_on=self._request.expires_on)
            case "move":
                pantry.edit(name, location=self._request.place)
            case "remove":
                pantry.remove(name)
            case "want":
                pantry.put_on_list(name)
            case "unwant":
                pantry.take_off_list(name)

    def _add(self, portion: Portion, named: list[Item]) -> None:
        """What was bought is a new pack, whose date is not known; an increase corrects a pack that is there."""
        amount, unit, place = portion.amount or 0, portion.unit, self._request.place
        if not amount:
            raise _NoCountError
        if self._request.kind == "increase":
            if len(items := [item for item in named if item.amount] or named) > 1:
                raise SeveralItemsError(items)
            self._pantry.add(items[0].product, amount, unit=unit, id=items[0].id)
            return
        # 「野菜を3つ買った」 need not be the one vegetable that is in stock.
        by_category = any(same_name(portion.name, item.category) for item in named)
        if not are_one_food(named) or (by_category and not same_name(portion.name, named[0].product)):
            raise SeveralItemsError(named)
        places = {item.location for item in named}
        place = place or (places.pop() if len(places) == 1 else "")
        product = named[0].product if named else portion.name
        self._pantry.buy(product, amount, unit=unit, location=place, expires_on=self._request.expires_on)

    def _not_found(self, name: str, offers: Sequence[str]) -> PantryReply:
        kind = self._request.kind
        where, where_en = ("買い物リストに", " on the shopping list") if kind == "unwant" else ("", "")
        offered = self._say(f"候補: {'、'.join(offers)}。", f" There is: {', '.join(offers)}.") if offers else ""
        reply = self._refusal(
            f"「{name}」が{where}見つかりません。{offered}", f'"{name}" was not found{where_en}.{offered}'
        )
        return replace(reply, choices=tuple(map(self._to_want, offers)) if kind == "want" else ())

    def _to_want(self, food: str) -> str:
        return self._say(f"{food}を買い物リストに追加", f"Add {food} to the shopping list")

    def _how_many(self) -> PantryReply:
        name = self._request.portions[self._at].name
        unit = next((item.unit for item in self._pantry.named(name)), "")
        counts = {"g": (100, 200, 300), "ml": (100, 200, 500)}.get(unit, (1, 2, 3))
        how, how_en = ("どのくらい", "much") if unit in ("g", "kg", "ml", "L") else ("いくつ", "many")
        reply = self._refusal(f"{name}は{how}ですか？", f"How {how_en} {name}?", is_question=True)
        choices = tuple(str(Quantity(count, unit)) for count in counts)
        return replace(reply, choices=choices, asked=replace(self._request, open_portion=self._at))

    def _which(self, items: list[Item]) -> PantryReply:
        # Packs of one food in one place are one choice where the soonest is taken anyway.
        groups: dict[tuple[str, str], list[Item]] = {}
        for item in items:
            groups.setdefault((item.product, item.location or item.id), []).append(item)
        is_by_place = self._request.kind in ("use", "buy") and len(groups) > 1
        packs = (list(groups.values()) if is_by_place else [[item] for item in items])[:SHOWN_CHOICES]
        columns = zip(*((pack.product, pack.location, pack.expires_on or "") for pack, *_ in packs), strict=True)
        telling = next((column for column in columns if all(column) and len(set(column)) == len(packs)), None)
        options = tuple(
            Option(
                telling[n] if telling else str(n + 1),
                (pack.product, pack.location, pack.id),
                f"{pack.product} {pack.location}" if others else pack.id,
            )
            for n, (pack, *others) in enumerate(packs)
        )
        lines = [
            f"{n}. " + " + ".join(pack_line(pack, self._pantry, self._language) for pack in group[:3])
            for n, group in enumerate(packs, 1)
        ]
        reply = self._refusal("どれですか？", "Which one?", lines, is_question=True, name=options[0].name)
        asked = replace(self._request, open_portion=self._at, options=options)
        return replace(reply, choices=tuple(option.label for option in options), asked=asked)

    def _refusal(
        self, japanese: str, english: str, lines: Sequence[str] = (), *, is_question: bool = False, name: str = ""
    ) -> PantryReply:
        text = [self._say(japanese, english), *lines]
        if not (self._brief and is_question):
            text.append(self._say("何も変更していません。", "Nothing was changed."))
        if not self._brief:
            text.append(f"{self._say('コマンド', 'Command')}: research-agent {self._command(name)}")
        return PantryReply("\n".join(text), _NOT_DONE)

    def _command(self, name: str) -> str:
        if self._request.kind not in _COMMANDS:
            return "pantry history" if self._request.kind == "undo" else f"pantry use {name or 'NAME'} COUNT"
        portion = self._request.portions[self._at]
        count = "COUNT" if portion.amount is None else str(Quantity(portion.amount, portion.unit))
        values = {"name": name or portion.name, "count": count, "place": self._request.place}
        values["date"] = self._request.expires_on
        # shlex would quote every Japanese word.
        quoted = {key: text if text.replace(".", "").isalnum() else shlex.quote(text) for key, text in values.items()}
        return _COMMANDS[self._request.kind].format(**quoted)
