"""URLs as people and models write them."""

import re
import unicodedata
from urllib.parse import quote, unquote, urlsplit

from research_agent.errors import ToolError
from research_agent.i18n import tr

MAX_URL_CHARS = 8000
# An archive or redirect link holds other URLs. The bound keeps a text full of them from being scanned over and over.
_MAX_NESTED_URLS = 4

_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_WIDE_URL = re.compile("ｈｔｔｐｓ?：／／[！-～]+")
_HOST = re.compile(
    r"(?:[\w.%:~+-]{1,200}@)?"
    r"(?:\[[0-9A-Fa-f:.]{2,45}\]|(?u:[^\W\x00-\x7f])(?u:[\w-]){0,62}(?:\.[A-Za-z0-9-]+)+|[\w.-]+)(?::\d+)?",
    re.ASCII,
)
_ENDS = frozenset('"<>`\\|、。，「」『』【】《》〈〉“”‘’　…！？')
_CLOSERS = {")": "(", "]": "[", "}": "{", "）": "（"}
_SEPARATORS = "/=#_-+:&?(.,"
_JAPANESE = re.compile("[々-〇ぁ-ヿ㐀-鿿]")
_READ = (
    "読|よん|よみ|取得|要約|開|見|参照|参考|調べ|まとめ|確認|翻訳|訳|検証|教え|保存|使|比|解析|分析|説明|元に|もとに"
)
_PART = "内容|ページ|記事|要約|要点|概要|本文|情報|中身|タイトル"
# A Japanese title may hold particles (北海道の歴史, 時をかける少女), so only the wording of a request ends it.
_REQUEST = re.compile(
    rf"を(?:{_READ}|[^/を]{{1,12}}(?:して|ください|下さい))|の(?:{_PART})(?:[をはがにでも]|$)|について|によ(?:ると|れば)"
    rf"|に(?:アクセス|書|載|ある|あり)|から[^/を]{{0,20}}(?:を|{_READ})|で[^/を]{{1,20}}を(?:{_READ})|という(?:{_PART}|サイト)"
    r"|(?:とは|って|は)(?:何|なに|どんな)|です$"
)
_BARE_PARTICLE = re.compile("(?:[をのとやはがにでへも]|から)(?:$|[^ぁ-ゖ]|こちら)")
_OTHER_SCHEME = re.compile(r"[a-z][a-z0-9+.-]{0,30}://|(?:file|data|javascript|mailto|view-source):", re.IGNORECASE)
_BARE_HOST = re.compile(r"(?:[a-z0-9-]{1,63}\.){1,10}(?P<ending>[a-z]{2,24})(?::\d+)?(?=[/?#]|$)", re.IGNORECASE)
_FILE_ENDINGS = frozenset({"txt", "md", "csv", "tsv", "json", "html", "htm", "pdf", "docx", "xlsx", "xml", "py"})
_DOCUMENT_ENDINGS = frozenset({"pdf", "docx", "xlsx", "csv", "html", "htm"})
_TRACKING = re.compile(r"(?:utm_\w+|[gfdy]b?clid|msclkid|srsltid|igshid|mc_[ce]id|_ga|_gl)(?:=|$)", re.IGNORECASE)
_QUOTES = {'"': '"', "'": "'", "`": "`", "<": ">", "「": "」", "『": "』", "“": "”"}


def is_web_address(url: str) -> bool:
    """A local file has its path for a URL."""
    return bool(_SCHEME.match(url))


def find_urls(text: str) -> list[str]:
    """The http(s) URLs in Japanese or English prose, in order and once each."""
    text = _WIDE_URL.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    found: dict[str, None] = {}
    position = 0
    while scheme := _SCHEME.search(text, position):
        start, position = scheme.span()
        if host := _HOST.match(text, position, start + MAX_URL_CHARS):
            url = text[start : host.end()] + _rest(text, host.end(), opener=text[start - 1 : start])
            position = start + len(url)
            url = url.rstrip(".")
            if not url.endswith("://"):
                found[url] = None
    return list(found)


def clean_url(text: str) -> str:
    """The http(s) URL that a model or user meant by this argument."""
    text = text.strip()
    if len(text) > MAX_URL_CHARS:
        raise ToolError(tr("The URL is longer than {limit:,} characters.", limit=MAX_URL_CHARS))
    bare = text.strip("".join(_QUOTES) + "".join(_QUOTES.values()) + " ")
    if _OTHER_SCHEME.match(bare) and not _SCHEME.match(bare):
        raise ToolError(
            tr("Only http:// and https:// pages can be read, not {scheme}: addresses.", scheme=bare.partition(":")[0])
        )
    if (host := _BARE_HOST.match(bare)) and host["ending"].lower() not in _FILE_ENDINGS:
        text = bare = f"https://{bare}"
    urls = find_urls(text)
    if not urls:
        raise ToolError(tr("{text!r} is not a URL. Give one that starts with https:// or http://.", text=text[:80]))
    url = urls[0]
    if bare.startswith(url) and _goes_on(url, bare.removeprefix(url)):
        url = bare.replace(" ", "%20")
    try:
        _ = urlsplit(url).port
    except ValueError as error:
        raise ToolError(tr("{text!r} is not a valid URL.", text=url[:80])) from error
    return url


def quotable_url(url: str) -> str:
    """`url` as it is if it would be found whole in prose, else percent-encoded: /wiki/夢を見る, /wiki/Apple_Inc."""
    origin = re.match("[^/]*//[^/?#]*", url)
    if not origin or find_urls(url) == [url]:
        return url
    rest = quote(url[origin.end() :], safe="%/:?#@!$&*+,;=()", errors="replace")
    return origin[0] + re.sub(r"[.,;:!*]$", lambda last: f"%{ord(last[0]):02X}", rest)


def canonical_url(url: str) -> str:
    """A form in which two spellings of one address are equal. Not for fetching."""
    try:
        parts = urlsplit(url.strip())
        port = parts.port
    except ValueError:
        return url
    if parts.scheme not in ("http", "https"):
        return url
    host = (parts.hostname or "").rstrip(".")
    host = f"[{host}]" if ":" in host else host
    if port not in (None, 443 if parts.scheme == "https" else 80):
        host += f":{port}"
    user, at, _ = parts.netloc.rpartition("@")
    query = "&".join(pair for pair in _decoded(parts.query).split("&") if pair and not _TRACKING.match(pair))
    return f"{parts.scheme}://{user}{at}{host}{_decoded(parts.path) or '/'}{'?' if query else ''}{query}"


def _goes_on(url: str, tail: str) -> bool:
    """Whether `tail`, which would end `url` in prose, belongs to it when the two make up a whole argument."""
    if not tail or url.count("/") < 3:
        return False
    if re.fullmatch("[.!?！？]+", tail):
        return "/wiki/" in url  # Apple_Inc.
    if tail[0] == "|":
        return "?" in url and " " not in tail
    is_file_name = tail.rpartition(".")[2].lower() in _DOCUMENT_ENDINGS and tail.count(" ") <= 2
    return is_file_name and "." not in url.rpartition("/")[2] and not re.search(r"を|://|\bto ", tail)


def _decoded(part: str) -> str:
    """Without percent-encoding, except where that would change the meaning or is not UTF-8."""

    def decode(run: re.Match[str]) -> str:
        text = unquote(run[0], errors="surrogateescape")
        return re.sub(r"[/?#&=+%\x00-\x20\udc80-\udcff]", lambda kept: f"%{ord(kept[0]) & 0xFF:02X}", text)

    return re.sub(r"(?:%[0-9A-Fa-f]{2})+", decode, part.replace(" ", "%20"))


def _rest(text: str, start: int, opener: str) -> str:
    """The path, query and fragment that begin at `start`. `opener` is the character before the URL."""
    if text[start : start + 1] not in ("/", "?", "#"):
        return ""
    end, limit = start, min(len(text), start + MAX_URL_CHARS)
    opened: list[int] = []
    segment_is_japanese, nested = False, 0
    while end < limit:
        character, previous = text[end], text[end - 1]
        if character in _ENDS or character.isspace() or not character.isprintable():
            break
        if character == "'" == opener:
            break
        if character in "hH" and _SCHEME.match(text, end):
            nested += 1
            if previous not in "/=:?" or nested > _MAX_NESTED_URLS:
                break
        if character in _CLOSERS:
            if not opened or text[opened[-1]] != _CLOSERS[character]:
                break
            opened.pop()
        elif character in "([{（":
            # "…/a.html（公式）" and "…/a[1]" are remarks; "火星_(惑星)" and "?a[]=1" are the address.
            if character == "（" or (character == "[" and "?" not in text[start:end]):
                break
            if character == "(" and previous != "_" and _JAPANESE.match(text, end + 1):
                break
            opened.append(end)
        elif character in "/?&=#":
            segment_is_japanese = False
        elif not character.isascii() and not opened and not segment_is_japanese:
            if _starts_prose(text, end):
                break
            segment_is_japanese = bool(_JAPANESE.match(character))
        elif previous == ")" and not character.isascii():
            break
        end += 1
    rest = text[start : opened[0] if opened else end]
    if opener and not opened and text[end : end + 1] == (_QUOTES | {"(": ")"}).get(opener):
        return rest
    if request := _REQUEST.search(rest):
        rest = rest[: request.start()]
    elif _SCHEME.match(text, end):
        rest = re.sub("(?:と|や|および|及び)$", "", rest)
    return rest.removesuffix("を").rstrip(".,;:!?*'")


def _starts_prose(text: str, at: int) -> bool:
    """Whether the first non-ASCII character of a path segment is the sentence going on."""
    character, previous = text[at], text[at - 1]
    if not (_JAPANESE.match(character) or character.isalnum()):
        return True
    if previous in _SEPARATORS:
        return not text.endswith("/wiki/", 0, at) and bool(_BARE_PARTICLE.match(text[at : at + 4].split()[0]))
    if "ぁ" <= character <= "ゖ":
        return True
    # "2024年" and "JR北海道" go on; "index.html参照" does not.
    return bool(re.search(r"\.[A-Za-z]{2,5}$", text[max(at - 6, 0) : at]))
