"""Judging a page's sentences by their form: whole or fragment, self-standing or dangling."""

import re

from research_agent.reports.prose import without_footnotes

_ENDS = re.compile(r"(?:[。．！!]|[^.…]\.)[」』）)\"”’]?$")
_DANGLING = re.compile(
    r"(?:また|なお|しかし|だが|ただし|一方|他方|さらに|更に|そして|そこで|そのため|したがって|つまり|すなわち|ところが|逆に|次に|特に"
    r"|中でも|なかでも|例えば|たとえば|ちなみに|加えて|同様に|当時|翌|前者|後者|上記|前述|以下|彼|ほかに|他に|よって|もっとも|でも|内容は"
    r"|[こそ](?:れ|の|こ|ちら|う[しい])|同[年月日社県市町氏国地]|の(?:よう|ため|ほか)|[をるんっゃゅょー、）)]|など|と(?:いう|呼))"
    r"|(?:This|These|That|Those|It|Its|They|Their|He|She|His|Her|Such|However|But|And|Also|Moreover|Furthermore"
    r"|Therefore|Thus|Then|Instead|Here|Both|Others?|Another|In addition|As a result|For example"
    r"|The (?:latter|former)|[a-z]+(?= [a-z]))\b"
)
_SITE_TALK = re.compile(
    r"無断転載|会員登録(?:は|して)|ログインして|はこちら|こちら(?:から|を)|クリックして|を有効にして|(?:Cookie|クッキー)を(?:使用|利用)"
    r"|を参照[。）]"
    r"|all rights reserved|we use cookies|uses cookies|click here|sign up for|subscribe to our|enable javascript|©",
    re.IGNORECASE,
)
# What these point to is not in the report.
_POINTS_AWAY = re.compile(
    r"://|でしょうか。$|[左右上下]の[図表写]|下記|(?:以下|次)の(?:通り|とおり|よう)"
    r"|(?:table|figure|shown) (?:below|above)"
)
_MENU_WORD = re.compile(
    r"ホーム|トップ|ログイン|サイトマップ|お問い?合わ?せ|プライバシー|利用規約|メニュー|次へ|前へ|シェア"
    r"|\b(?:home|log ?in|sign in|contact|privacy|terms|menu|next|previous|share)\b",
    re.IGNORECASE,
)


def is_sentence(text: str) -> bool:
    text = without_footnotes(text)
    long_enough = len(text.split()) >= 4 if text.isascii() else len(text) >= 8
    balanced = all(text.count(opening) == text.count(closing) for opening, closing in ("「」", "『』"))
    return (
        long_enough
        and balanced
        and bool(_ENDS.search(text))
        and not is_site_talk(text)
        and not _POINTS_AWAY.search(text)
    )


def is_dangling(sentence: str) -> bool:
    """Whether it leans on the sentence before it."""
    return bool(_DANGLING.match(sentence))


def is_site_talk(line: str) -> bool:
    """Menus, cookie notices and the like."""
    if len(line) > 200:
        return False
    return bool(_SITE_TALK.search(line)) or (len(_MENU_WORD.findall(line)) >= 3 and not _ENDS.search(line))
