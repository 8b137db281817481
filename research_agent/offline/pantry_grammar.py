"""The sentences about the stock that are understood with no model.

A pattern that leads to a change must match the whole sentence. What is left for a name is then looked up as a whole
field, so a word that no pattern knows makes the name unknown, and nothing changes.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Literal

from research_agent.offline.pantry_phrases import (
    COUNT,
    NOUNS,
    NUMBER,
    Portion,
    english_portions,
    has_a_case,
    is_only_a_place,
    japanese_portions,
    names_in,
)
from research_agent.pantry.amounts import UNIT_PATTERN, Quantity, quantity_in
from research_agent.pantry.matching import same_name
from research_agent.pantry.vocabulary import words_of
from research_agent.text.plain import language_of, squash
from research_agent.text.words import morphemes
from research_agent.types import Language

MAX_SENTENCE_CHARS = 200
_GUESSES = 8

Kind = Literal[
    "list", "ask", "expiring", "shopping", "history", "undo",
    "use", "finish", "buy", "increase", "set", "date", "move", "remove", "want", "unwant", "unclear",
]  # fmt: skip


@dataclass(frozen=True)
class Option:
    """One answer to "which?": what it is called, the words that choose it, and a name that fits it alone."""

    label: str
    words: tuple[str, ...]
    name: str


@dataclass(frozen=True)
class PantryRequest:
    """`open_portion` is the one that a question was asked about: which of `options`, or else how many.

    The portions of an unclear request are its nouns, of which one may be a food.
    """

    kind: Kind
    language: Language
    portions: tuple[Portion, ...] = ()
    place: str = ""
    open_portion: int | None = None
    options: tuple[Option, ...] = ()
    expires_on: str = ""


_SPELT_NUMBERS = {"ひとつ": "1つ", "ふたつ": "2つ", "みっつ": "3つ", "よっつ": "4つ", "いつつ": "5つ"}

_PLEASE = "(?:ください|下さい|くれ|ね|おいて|ちょうだい)?"
_DID = "(?:よ|ね|ので(?:在庫を)?(?:更新|減ら|増や)して(?:ください)?)?"
_TELL = "(?:見せて|みせて|教えて|おしえて|調べて|(?:確認|表示)(?:して)?|見たい)"
_SHOW = rf"[はをも]? ?(?:{_TELL}{_PLEASE}|どう|何|なに)?\??"
_IS_THERE = (
    r"(?:まだ|あと|残り)?(?:いくつ|どれ[くぐ]らい|どの[くぐ]らい|何(?:" + UNIT_PATTERN + r"))?"
    r"(?:(?:あ|有)(?:る|った|ります)|残って(?:い?る|い?ます|い?た)|ない(?=\?|の|かな|っけ))"
    rf"(?:っけ|かな|か|の|よね|か(?:どうか)?{_TELL}{_PLEASE})?\??"
)
_PLACE = "(?P<place>[^をに]+?)"
_NAMES, _FOODS = "(?P<names>.+?)", "(?P<foods>.+?)"
_ANY_LEFT = rf"(?:[はがも]|って)? ?(?:もう)?(?:{_IS_THERE}|あと(?:いくつ|何(?:{UNIT_PATTERN}))\??)"
_LIST = "(?:お?買い?物(?:リスト|メモ)?|買うもの|買う物)"
_WHEN = "(?:(?:今日|きょう|さっき|昨日|きのう|今朝|いま|今)[は、 ]*)?"
_SHOP = "(?:(?:スーパー|コンビニ|ドラッグストア|八百屋|生協|ネット)で)?"
_WHO = "(?:誰|だれ)が?"
_WHO_DID = r"(?:食べ|たべ|使っ|つかっ|捨て|買っ|飲ん|のん)(?:ちゃっ|じゃっ)?[ただ]"
_BEST_BEFORE = r"(?:賞味|消費)?期限[はを:]? ?(?P<date>\d[\d年月日/.-]{2,10})(?:まで)?"
_WE = "(?:(?:i|we)(?: just|'ve| have)? )?"
_HOUSE = r"(?:the|my|our) (?:pantry|stock|inventory)"
_EN_LIST = "(?:the |my |our )?(?:shopping|grocery) list"


def _did(*stems: str) -> str:
    """Each of `stems` is a verb's plain past and its polite stem: 使った/使い."""
    forms = (f"{past}|{stem}ました" for past, stem in (each.split("/") for each in stems))
    return f"(?:{'|'.join(forms)}){_DID}"


_USED = _did(
    *("使った/使い", "つかった/つかい", "食べた/食べ", "たべた/たべ", "飲んだ/飲み", "のんだ/のみ", "捨てた/捨て"),
    "炊いた/炊き",
    *(
        "消費した/消費し",
        "使用した/使用し",
        "食べちゃった/食べちゃい",
        "使っちゃった/使っちゃい",
        "飲んじゃった/飲んじゃい",
    ),
)
_BOUGHT = _did(
    *("買った/買い", "買ってきた/買ってき", "買って来た/買って来", "購入した/購入し", "もらった/もらい"),
    *("貰った/貰い", "届いた/届き", "補充した/補充し", "買い足した/買い足し"),
)
_GONE = _did(
    *("なくなった/なくなり", "無くなった/無くなり", "なくなっちゃった/なくなっちゃい", "使い切った/使い切り"),
    *(
        "使いきった/使いきり",
        "食べ切った/食べ切り",
        "食べきった/食べきり",
        "飲み切った/飲み切り",
        "飲みきった/飲みきり",
    ),
)
_CAME = f"(?:{_BOUGHT}|(?:在庫に)?追加(?:した|して{_PLEASE})?)"
_MOVED = _did("移した/移し", "移動した/移動し")
_ADD = f"(?:追加(?:した|して{_PLEASE})?|(?:足|た)して{_PLEASE}|入れて{_PLEASE}|入れといて)"
_DELETE = f"(?:削除(?:して{_PLEASE})?|(?:消|外)して{_PLEASE})"

# The first that matches the whole sentence counts. `foods` has counts, and `names` has none.
_SENTENCES: dict[Kind, list[str]] = {
    "undo": [
        "(?:やっぱり?[、 ]?)?(?:(?:今|いま|さっき)のを?)?"
        f"(?:取り?消し?|とりけし|(?:取り消|元に戻|もとに戻)(?:す|して{_PLEASE}))",
        "/?undo(?: that)?",
    ],
    "list": [
        f"(?:今の|うちの)?(?:在庫|ざいこ|ストック)(?:の?一覧|リスト)?{_SHOW}",
        f"{_WHEN}(?:うち|家)?に?(?:何|なに|なん)[がか]?{_IS_THERE}",
        rf"(?:(?:show|list)(?: me)? |what(?:'s| is) in )?(?:{_HOUSE}|pantry|stock|inventory)\??",
        r"what do (?:i|we) have\??",
    ],
    "expiring": [
        f"(?:(?:今[日週]|明日)(?:まで|期限)の|もうすぐ切れる)(?:もの|物)(?:{_SHOW}|[はが]?{_IS_THERE})",
        "(?:今[日週]の)?(?:賞味|消費)?期限(?:切れ|間近|[がの]?(?:近い|切れそうな?|切れた|切れる))?の?(?:もの|物|食品|食材)?"
        f"(?:{_SHOW}|[はが]?{_IS_THERE})",
        r"(?:what(?:'s| is)? )?(?:expiring|expires|expired)(?: soon| first)?\??",
    ],
    "shopping": [
        f"(?:何か|なにか|なんか)?{_LIST}(?:{_SHOW}|[はが]?{_IS_THERE})",
        rf"(?:何|なに)を?買えばいい\??|足りない(?:もの|物)(?:{_SHOW}|[はが]?{_IS_THERE})",
        r"what (?:should|do) (?:i|we)(?: need to)? buy\??",
        rf"shopping|(?:show(?: me)? |what(?:'s| is) on )?{_EN_LIST}\??",
    ],
    "history": [
        f"(?:在庫の|変更)?履歴{_SHOW}",
        "pantry history",
        rf"who (?:ate|drank|finished) the {_NAMES}\??",
        rf"{_NAMES}[をは]?[、 ]?{_WHO}{_WHO_DID}の?\??",
        rf"{_WHO}{_NAMES}を?{_WHO_DID}の?\??",
        rf"{_NAMES}を?{_WHO_DID}のは?[、 ]?(?:誰|だれ)\??",
    ],
    "want": [
        f"{_NAMES}[をも]? ?{_LIST}[にへ] ?{_ADD}?",
        f"{_LIST}[にへ] ?{_NAMES}[をも]? ?{_ADD}",
        f"{_NAMES}[をも]? ?買っ(?:てきて|て来て|ておいて|といて){_PLEASE}",
        f"(?:add|put) {_NAMES} (?:to|on) {_EN_LIST}",
    ],
    "unwant": [
        f"{_NAMES}[をは]? ?{_LIST}から{_DELETE}",
        f"{_NAMES}は? ?(?:もう)?買わなくて(?:いい|大丈夫){_DID}",
        f"{_LIST}から ?{_NAMES}を? ?{_DELETE}",
        f"(?:remove|take|cross) {_NAMES} (?:from|off) {_EN_LIST}",
    ],
    "finish": [
        f"{_WHEN}{_NAMES}[をがは]? ?(?:もう)?(?:(?:全部|ぜんぶ|すべて){_USED}|(?:全部)?{_GONE})",
        f"{_NAMES}[がは]? ?もう(?:ない|無い|ありません){_DID}",
        f"(?:(?:we|i)(?:'re|'m| are| am| ran) out of|{_WE}(?:used up|finished the)) {_NAMES}",
    ],
    "use": [
        f"{_WHEN}{_FOODS} ?(?:{_USED}|{_GONE}|(?:在庫から)?(?:減ら|へら)(?:した|して{_PLEASE}|しといて))",
        rf"{_WE}(?:used|ate|drank|threw (?:out|away)) {_FOODS}(?:\. update {_HOUSE})?",
        f"take {_FOODS} (?:out of|from) {_HOUSE}",
    ],
    "buy": [
        f"{_WHEN}{_PLACE}に{_FOODS} ?{_CAME}",
        f"{_WHEN}{_SHOP}{_FOODS} ?{_CAME}",
        f"{_WHEN}{_SHOP}{_FOODS} ?{_CAME}[、。, ]+{_BEST_BEFORE}(?:です|だよ)?",
        f"{_WE}bought {_FOODS}",
        f"add {_FOODS} to {_HOUSE}",
    ],
    "increase": [f"{_FOODS} ?(?:増|ふ)や(?:した|して{_PLEASE})"],
    "move": [
        f"{_WHEN}{_NAMES}を(?:全部)?(?:(?P<source>[^をに]+)から)?{_PLACE}[にへ]"
        f"(?:{_MOVED}|移動|(?:移|移動)して{_PLEASE})",
        f"{_WE}moved? {_NAMES} to the {_PLACE}",
    ],
    "remove": [f"{_NAMES}を在庫から{_DELETE}", f"在庫から{_NAMES}を{_DELETE}", f"remove {_NAMES} from {_HOUSE}"],
    "set": [
        f"{_NAMES}[はのが]? ?(?:残り|のこり|あと)は? ?(?P<count>{COUNT})(?:です|だよ|になった|になりました)?",
        f"{_NAMES}[はが] ?(?P<count>{COUNT})に{_did('なった/なり')}",
        f"{_NAMES}(?:の在庫|の数)?を ?(?P<count>{COUNT}|{NUMBER})に(?:変更)?して{_PLEASE}",
    ],
    "date": [f"{_NAMES}の{_BEST_BEFORE}(?:です|だよ|に(?:変更)?して{_PLEASE})?"],
    "ask": [
        rf"{_WHEN}{_PLACE}(?:の中)?(?:には?| )?(?:何|なに|なん)[がか]?(?:{_IS_THERE}|入って(?:い?る|い?ます)\??)",
        f"{_PLACE}の中身?{_SHOW}",
        f"{_NAMES}の?(?:在庫数?|残り|予備|買い置き)(?:{_SHOW}|[はが]?{_IS_THERE})",
        rf"{_NAMES}の(?:賞味|消費)?期限(?:は?\?|(?:は|って)?いつ(?:まで)?\??)",
        f"(?:うち|家|{_PLACE})に{_NAMES}{_ANY_LEFT}",
        f"{_NAMES}{_ANY_LEFT}",
        rf"how (?:many|much) {_NAMES} (?:(?:is|are)(?: there)? left|do (?:i|we) have(?: left)?)\??",
        rf"(?:do (?:i|we) (?:still )?have|have we got)(?! to)(?: any)? {_NAMES}(?: left)?\??",
        rf"(?:is|are) the {_NAMES} still (?:good|fresh)\??",
        rf"(?:(?:is|are) there )?any {_NAMES} left\??",
        rf"what(?:'s| is) in (?:the|my|our) {_PLACE}\??",
    ],
}

# Talk of the house that no sentence above fits is still no search query.
_VERBS = (
    "(?:使[いうっわお]|食べ|飲[みむんま]|買[いうっわお]|減[らっり]|増[やえ]|捨て|もら[いうっ]|[な無]くな|切[れら]"
    "|余[っり]|残[っり]|足り)"
)
_OWN_STOCK = re.compile(
    rf"在庫(?:$|[はをがにもの?]|から|あ|な|どう)|{_LIST}[にへか]|買い?物(?:リスト|メモ)|(?:うち|わが家|我が家)(?:に|の冷)"
    r"|\b(?:my|our) (?:pantry|fridge|freezer|shopping list)\b|\bthe pantry\b",
    re.IGNORECASE,
)
_HOUSEHOLD_TALK = re.compile(
    rf"{NUMBER} ?(?:{UNIT_PATTERN})(?:も|だけ|しか|くらい|ぐらい|ほど)?"
    rf"(?:{_VERBS}|追加|ある|ない|[一-鿿]{{1,2}}[ぁ-ん]{{0,3}}[ただ]$)"
    rf"|^.{{1,25}}{_VERBS}[ぁ-ん]{{0,10}}(?:予定|つもり)?\??$|^.{{1,15}}(?:がない|もうない|ないよ|どうしよう(?:かな)?)$|期限[がの]?(?:近|切れ[そたて])"
    r"|の(?:賞味|消費)?期限は ?(?:\d|今[日週月]|明後?日|来[週月])[^?]*$"
    r"|^(?:i|we)(?:'ve|'re|'m| have| are)?(?: [\w']+){0,2} (?:used?|ate|eat|drank|bought|buy|out of|low on|need more)\b"
    r"|^(?:did|do) (?:i|we) (?:use|buy|eat|have(?! to))\b"
    r"|^(?:no more|(?:ran )?out of|need(?: more)?|(?:is|are) there any(?: more)?|(?:just )?got \d+) \w+\??$"
    rf"|^[^\d ]{{1,12}} ?(?:{NUMBER}|半) ?(?:{UNIT_PATTERN})\??$|^(?:今[日晩夜]は?)?(?:何|なに)が?作れる\??$"
    r"|^(?:今[日晩夜]の)?[朝昼晩夕夜]?(?:ごはん|ご飯|飯)は?(?:何|なに)(?:にする|がいい)?\??$",
    re.IGNORECASE,
)
_BARE_QUESTION = re.compile(
    r"(?:じゃあ[、 ]?)?(?P<name>\w+?)"
    rf"(?:は|(?:は|って)? ?(?:いつまで|どこ(?:にある)?|いくつ|何(?:{UNIT_PATTERN})|まだ大丈夫|冷[蔵凍]庫))"
    r"(?:だっけ|かな)?\??"
)
_BARE_COUNT = re.compile(r"(?P<name>[^\W\d]+?) ?(?:[×x]?\d+|ゼロ|半分)")
_WORLDLY = re.compile(
    r"調べ|検索|調査|とは|について|レシピ|作り方|方法|理由|歴史|なぜ|どうして|誰|だれ|どこ|何を|いつ(?!も)|食べ(?:方|物|もの|られ)|使い方|飲み方"
    r"|\b(?:research|search|recipes?|why|how to|who|where)\b",
    re.IGNORECASE,
)


def read_pantry_talk(text: str, asked: PantryRequest | None = None) -> PantryRequest | None:
    """None if `text` is not about the stock. `asked` is the request that the last reply asked back about."""
    sentence, language = _plain(text[:MAX_SENTENCE_CHARS]), language_of(text)
    if len(text) > MAX_SENTENCE_CHARS:
        return PantryRequest("unclear", language) if _OWN_STOCK.search(sentence) else None
    if asked and (completed := _completed(asked, sentence)):
        return completed
    for kind, patterns in _SENTENCES.items():
        for pattern in patterns:
            found = re.fullmatch(pattern, sentence, re.IGNORECASE)
            if found and (request := _request(kind, language, found)):
                return request
    places = "|".join(word for word in words_of("places") if len(word) > 1)
    in_a_place = re.search(
        f"(?:{places}|冷[蔵凍]庫|戸棚)(?:に|の中).{{0,30}}(?:あ[るりっ]|何|残|入って|入れた)", sentence
    )
    is_talk = (in_a_place or _HOUSEHOLD_TALK.search(sentence)) and not _WORLDLY.search(sentence)
    if not (is_talk or _OWN_STOCK.search(sentence)):
        return None
    nouns = "".join(token.surface if token.tags[0] in NOUNS else " " for token in morphemes(sentence))
    runs = re.findall(r"[^\s\d]+", nouns)[:_GUESSES]
    return PantryRequest(
        "unclear", language, tuple(map(Portion, [*runs, *(morphemes(run)[0].surface for run in runs)]))
    )


def read_bare_question(text: str) -> PantryRequest | None:
    """「卵は？」, 「牛乳いつまで？」 or the unclear 「卵 2」: about the house only if the pantry has that food."""
    sentence = _plain(text) if len(text) <= MAX_SENTENCE_CHARS else ""
    if noted := _BARE_COUNT.fullmatch(sentence):
        return PantryRequest("unclear", language_of(text), (Portion(noted["name"]),))
    found = _BARE_QUESTION.fullmatch(sentence)
    return PantryRequest("ask", "ja", (Portion(found["name"]),)) if found else None


def _plain(text: str) -> str:
    """Without the closing marks and emoji that change nothing; a question mark or a puzzled face does."""
    text = " ".join(unicodedata.normalize("NFKC", text.replace("\n", "、")).replace("’", "'").split())
    text = re.sub("[❓❔🤔]", "?", text)
    text = re.sub("[。、.!~〜♪ \u2600-\u27bf\ufe0f\U0001f300-\U0001faff]+$", "", text)
    text = re.sub(r"(?<=[たよねてる])(?:ー+|w+|\(?笑\)?)(?=\??$)", "", text)
    text = re.sub("|".join(_SPELT_NUMBERS), lambda found: _SPELT_NUMBERS[found[0]], text)
    return re.sub(r"^please |,? please$", "", re.sub(r"[ !?]*\?$", "?", text), flags=re.IGNORECASE)


def _request(kind: Kind, language: Language, found: re.Match[str]) -> PantryRequest | None:
    parts = {name: text.strip() for name, text in found.groupdict().items() if text}
    place, subject = parts.get("place", ""), parts.get("foods") or parts.get("names", "")
    if (place and not is_only_a_place(place)) or _WORLDLY.search(subject) or re.search("[?]|天気", subject):
        return None
    if kind in ("finish", "move") and re.search(f"(?:{COUNT})$", subject) and re.search(r"\d|半", subject):
        return None
    if "foods" in parts:
        portions = english_portions(subject) if language == "en" else japanese_portions(subject)
    else:
        count = quantity_in(parts["count"]) if "count" in parts else None
        if "count" in parts and count is None:
            return None
        names = (f"{name} {parts.get('source', '')}".strip() for name in names_in(subject, language))
        portions = [Portion(name, *count or ()) for name in names]
    # 「北海道に空港はある？」 and 「信長が食べた」 have a food's place in the sentence, and are not about the house.
    is_loose = kind in ("ask", "history") or (kind in ("use", "buy") and all(each.amount is None for each in portions))
    if is_loose and language == "ja" and any(has_a_case(each.name) for each in portions):
        return None
    if (subject and not portions) or ((kind == "set" or "date" in parts) and len(portions) > 1):
        return None
    return PantryRequest(kind, language, tuple(portions), place, expires_on=parts.get("date", ""))


def _completed(asked: PantryRequest, sentence: str) -> PantryRequest | None:
    """The request with the bare answer put in: a count, or an option's number or word."""
    if asked.open_portion is None:
        return None
    answer = re.sub("(?:の方|のほう|のやつ|の)?(?:です|だよ|で)?$|^the | one$", "", sentence)
    portion = asked.portions[asked.open_portion]
    if asked.options:
        chosen = [
            option
            for number, option in enumerate(asked.options, 1)
            if re.fullmatch(f"{number}(?:番目?|つ目)?", answer)
            or squash(sentence) == squash(option.label)
            or any(same_name(answer, word) for word in option.words)
        ]
        if len(chosen) != 1:
            return None
        portion = replace(portion, name=chosen[0].name)
    else:
        count: Quantity | None = quantity_in(answer)
        if count is None:
            return None
        portion = Portion(portion.name, *count)
    portions = tuple(portion if n == asked.open_portion else each for n, each in enumerate(asked.portions))
    return replace(asked, portions=portions, open_portion=None, options=())
