"""The part of a task that says where to save, read only where every word of it is known."""

import re
from dataclasses import dataclass

from research_agent.text.files import EXTENSIONS
from research_agent.text.words import morphemes

POLITE = r"""(?:[ ]?(?:おいて|みて))?
    (?:ください|下さい|ちょうだい|くれ(?:ませんか|ますか|る)?|(?:もらえ|いただけ|頂け)(?:ませんか|ますか|る)
      |(?:ほしい|欲しい|いただきたい|もらいたい)(?:です)?)? [ねよ]?
    [?？。.!！\s\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]*"""
MANNER = """(?:詳しく|くわしく|簡単に|簡潔に|[分わ]かりやすく|ざっくり|ちょっと|(?:インター)?ネットで|ウェブで|[Ww]ebで
    |日本語で|出典[付つ]きで|、|[ ])*"""

_NAME = rf"""(?: [「『"'`“](?P<quoted>[^「」『』"'`“”\n]{{1,120}}\.(?i:{EXTENSIONS}))[」』"'`”]
    | (?P<bare>[\w./\\()~・-]{{1,120}}?\.(?i:{EXTENSIONS})) )"""
_FINDINGS = r"""(?:(?:(?:その|調べた|調査|検索)?(?:結果|内容|要約|要点|概要|レポート|まとめ|答え)
    |それ|(?:分|わ)かったこと)[をは])?"""
_DO = "(?:して|しといて|しておいて|する|したい|しなさい|します|を?お願い(?:します)?)?"
_VERB = rf"""(?: (?P<append>(?:追記|追加){_DO}|書き足して|足して) | (?P<gather>まとめて|まとめる)?
    (?: (?:上書き)?(?:保存|出力|セーブ){_DO} | 上書き{_DO} | 作成{_DO} | 作って
      | 書いて | 書いといて | 書き(?:出して|込んで) )? )"""
_PLACE = rf"""{_NAME} [ ]? (?:という(?:名前の)?(?:テキスト)?ファイル|ファイル)?
    (?: (?:の(?:末尾|最後)(?=に[ ]?(?:追|書き足|足し)))?[にへ] | として | という名前で
      | で(?=保存|出力) | を(?=作成|作って) )"""
_JAPANESE_TAIL = re.compile(rf"{MANNER} {_FINDINGS} {MANNER} {_PLACE} {MANNER} {_VERB} {POLITE}\Z", re.VERBOSE)
_LABELLED_TAIL = re.compile(
    rf"""(?:(?:保存先|出力先|ファイル名)[は:]|→|->|=>|(?<=調べて[ ]))[ ]? {_NAME}
    (?:です|で(?:お願いします)?|にして)? {POLITE}\Z""",
    re.VERBOSE,
)
_JAPANESE_HEAD = re.compile(
    rf"{_PLACE} [、 ]* (?P<rest>.+?(?:を|[てし]))、? (?=保存|出力|書|追|まとめ|上書){_VERB} {POLITE}\Z", re.VERBOSE
)
# Japanese has no spaces, so a name can only begin after one of these.
_NAME_MAY_BEGIN = re.compile(
    r"\A(?=.)|(?<=まとめた)|(?<=[、。?？!！\s])|(?<=を)|(?<=ついて)|(?<=[べしめえんい][てで])(?<!について)|(?<=てから)|(?<=ください)|(?=→|->|=>)"
)
_ELSEWHERE = re.compile(
    "デスクトップ|フォルダ|ディレクトリ|ドキュメント|ダウンロード|ホーム|ドライブ|既存|末尾|先頭|上書き"
    "|USB|の中の|^(?:昨日|先週|前回|以前|前)の"
)

_ENGLISH_PLACE = rf"""(?:to|in|into|as)[ ](?:(?:a|the)[ ](?:text[ ])?file[ ](?:called[ ]|named[ ])?)?
    {_NAME} (?:,?[ ]please)? [.?!]*\Z"""
_ENGLISH_VERB = r"(?:(?P<append>append|add)|save|write|put|store|export)"
_ENGLISH_FINDINGS = r"""(?:(?:it|them|that
    |(?:the|a|your)[ ](?:(?:short|brief|cited)[ ])*(?:results?|findings|answer|report|summary))[ ])?"""
_ENGLISH_FORMS = [
    re.compile(f"{form}{_ENGLISH_PLACE}", re.IGNORECASE | re.VERBOSE)
    for form in (
        rf"""(?P<rest>.+?) (?:,?[ ](?:and[ ]then|and|then)|[.,]|(?<=\?))
            [ ](?:please[ ])? {_ENGLISH_VERB}[ ] {_ENGLISH_FINDINGS}""",
        r"(?:please[ ])?(?P<rest>(?:summari[sz]e|write[ ](?:about|an?[ ](?:report|summary)))[ ].+?)[ ]",
        rf"(?:please[ ])?{_ENGLISH_VERB}[ ](?P<object>.+?)[ ]",
    )
]


@dataclass(frozen=True)
class Destination:
    """`rest` is the task without this part. If that is only what to save, it may be words to write down as they are."""

    name: str
    append: bool
    rest: str
    may_be_dictated: bool = False


def read_destination(text: str) -> Destination | None:
    for start in (each.start() for each in _NAME_MAY_BEGIN.finditer(text)):
        tail = _LABELLED_TAIL.match(text, start) or _JAPANESE_TAIL.match(text, start)
        if tail and _is_one_name(tail):
            return _destination(tail, text[:start])
    if (head := _JAPANESE_HEAD.match(text)) and _is_one_name(head):
        return _destination(head, head["rest"])
    for form in _ENGLISH_FORMS:
        if match := form.match(text):
            parts = match.groupdict()
            rest = parts.get("rest") or parts["object"]
            return Destination(match["quoted"] or match["bare"], bool(parts.get("append")), rest, "object" in parts)
    return None


def _destination(match: re.Match[str], rest: str) -> Destination:
    parts, rest = match.groupdict(), rest.strip(" 、")
    is_object = rest.endswith("を") and not parts.get("gather")
    return Destination(match["quoted"] or match["bare"], bool(parts.get("append")), rest.removesuffix("を"), is_object)


def _is_one_name(match: re.Match[str]) -> bool:
    """In 「デスクトップのa.txt」 and 「大事な点だけメモ.txt」, more than a name stands before the extension."""
    name = match["bare"]
    if not name or name.isascii():
        return True
    # In 「鮭 冬休み 宿題.txt」, nothing says where the topic ends.
    if re.search(r"[^てでをはらい、。?!:>→] \Z", match.string[: match.start("bare")]):
        return False
    stem = name.rpartition(".")[0]
    if _ELSEWHERE.search(stem.rpartition("/")[2]) or re.search("[ぁ-ん][A-Za-z]", stem):
        return False
    words = morphemes(stem)
    is_adverb = len(words) > 1 and words[0].tags[2] == "副詞可能" and words[1].surface != "の"
    naming = ("名詞", "接頭辞", "接尾辞", "補助記号", "記号")
    return stem == "まとめ" or (not is_adverb and all(word.tags[0] in naming or word.surface == "の" for word in words))
