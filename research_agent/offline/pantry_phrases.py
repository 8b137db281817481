"""The foods, counts and places inside a sentence about the stock."""

import re
from dataclasses import dataclass

from research_agent.pantry.amounts import UNIT_PATTERN, quantity_in
from research_agent.pantry.vocabulary import is_place
from research_agent.text.words import morphemes
from research_agent.types import Language

NOUNS = ("名詞", "接頭辞", "接尾辞")
_ENGLISH_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
NUMBER = r"(?:\d[\d,]*(?:[./⁄]\d+|分の\d)?|[〇一二三四五六七八九十百千]+(?:分の[一二三])?)"
COUNT = rf"(?:(?:{NUMBER}|半) ?(?:{UNIT_PATTERN})半?|半分|(?<=[をがはり と]){NUMBER}$)"
_PORTION = re.compile(rf"(?P<name>.+?)[をがは]? ?(?<![\d./⁄,])(?P<count>{COUNT})(?:を?$| ?[と、,] ?| )", re.IGNORECASE)
_ENGLISH_PORTION = re.compile(
    rf"(?:(?P<count>(?:\d[\d./]*|half)(?: ?(?:{UNIT_PATTERN}))?)(?: of)? )?(?:the |an? |our |some )?(?P<name>.+)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Portion:
    name: str
    amount: int | float | None = None
    unit: str = ""


def could_be_a_food(name: str) -> bool:
    """Whether a name that the pantry does not know is nouns alone, and so hides no "tomorrow", "not" or "he"."""
    if name.isascii():
        grammar = r"\b(?:not?|for|from|at|in|on|to|but|or|if|of|it|them|yesterday|today|tomorrow|last|maybe)\b"
        return bool(re.fullmatch("[a-z'-]+(?: [a-z'-]+){0,2}", name, re.IGNORECASE)) and not re.search(grammar, name)
    tokens = morphemes(f"{name}を")[:-1] or morphemes(name)  # alone, さつまいも would end in a particle
    return (
        tokens[-1].tags[0] in NOUNS
        and not re.search(
            r"\d|さん$|さんの|ちゃんの|^(?:パパ(?!イ)|ママ(?!レ)|お?[父母兄姉](?:さん|ちゃん)|私|僕|俺)", name
        )
        and all(token.tags[0] in (*NOUNS, "形容詞", "形状詞") or token.surface == "の" for token in tokens)
        and not any("副詞可能" in token.tags and token.surface not in "春夏秋冬" for token in tokens)
    )


def japanese_portions(text: str) -> list[Portion]:
    portions, at = [], 0
    while found := _PORTION.match(text, at):
        count = quantity_in(found["count"])
        if count is None:
            return []
        portions.append(Portion(found["name"].removesuffix("の在庫"), *count))
        at = found.end()
    if portions and at < len(text):  # 牛乳2本とパン: the last has no count, and it will be asked for
        last = text[at:].removesuffix("を").strip()
        is_listed = text[:at].rstrip().endswith(("と", "、", ",")) and last and could_be_a_food(last)
        return [*portions, Portion(last)] if is_listed else []
    if portions:
        return portions
    return [Portion(name) for name in names_in(re.sub("[をがは]$", "", text), "ja")]


def english_portions(text: str) -> list[Portion]:
    portions = []
    for part in re.split(",? and |, ", text):
        first, _, rest = re.sub("^half an? ", "half ", part).partition(" ")
        word = "one" if first in ("a", "an") and not re.match("(?:few|lot|little|couple|dozen|bit) ", rest) else first
        part = f"{_ENGLISH_NUMBERS.index(word) + 1 if word in _ENGLISH_NUMBERS else word} {rest}".strip()
        found = _ENGLISH_PORTION.fullmatch(part)
        count = quantity_in(found["count"]) if found and found["count"] else None
        if not found or (found["count"] and not count):
            return []
        portions.append(Portion(found["name"], *count or ()))
    return portions


def names_in(text: str, language: Language) -> list[str]:
    if language == "en":
        return [re.sub("^(?:the|some|our|an?) ", "", name) for name in re.split(",? and |, ", text) if name]
    tokens = morphemes(text)
    # と joins names only after a noun: いつもと違うみそ汁 is one.
    marked = "".join(
        "、"
        if n and token.surface == "と" and token.tags[0] == "助詞" and tokens[n - 1].tags[0] != "助詞"
        else token.surface
        for n, token in enumerate(tokens)
    )
    return [name.strip() for name in re.split("[、,]", marked) if name.strip()]


def is_only_a_place(name: str) -> bool:
    """「100g冷凍庫」 and 「明日冷蔵庫」 end in a place, and say more."""
    if name.isascii():
        return is_place(name) and could_be_a_food(name.rstrip("0123456789 "))
    is_nouns = all(token.tags[0] in NOUNS or token.surface == "の" for token in morphemes(name))
    has_a_count = re.search(f"(?:{COUNT})(?!の)|^(?:残り|半)", name)
    return is_place(name) and is_nouns and not has_a_count and not has_a_case(name)


def has_a_case(name: str) -> bool:
    particles = ("に", "で", "は", "が", "を", "へ", "から", "より")
    tokens = morphemes(name)
    return "副詞可能" in tokens[0].tags or any(
        token.tags[0] == "助詞" and token.surface in particles for token in tokens
    )
