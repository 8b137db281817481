"""The text of a web page, whose declared encoding is often missing or wrong."""

import codecs
import re

from research_agent.text.plain import decode

_DECLARED = re.compile(rb"""(?:charset|encoding)\s{0,9}=\s{0,9}["']?([\w-]{1,30})""", re.IGNORECASE)
_KANA = re.compile("[ぁ-んァ-ヶ]")
# Browsers read each of these labels as the Windows superset that pages are really written in.
_AS_BROWSERS_DO = {"shift_jis": "cp932", "iso8859-1": "cp1252", "gb2312": "gb18030", "euc_kr": "cp949"}
_OTHER_EAST_ASIAN = ("gb18030", "gbk", "big5", "cp950", "cp949")
_EUC_ERRORS = "research_agent.windows_euc"


def decode_page(data: bytes, content_type: str) -> str:
    """Unlike a file, a page may hold a few broken bytes (a teaser cut mid-character) and must still be read."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf_16", "replace")
    if b"\x1b$B" in data or b"\x1b$@" in data:
        return data.decode("iso2022_jp_ext", "replace")
    text = data.decode("utf_8_sig", "replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    if broken * 5 <= len(text) - len(text.encode("ascii", "ignore")):
        return text
    declared = _declared(content_type.encode(errors="replace")) or _declared(data[:8192])
    if declared not in _OTHER_EAST_ASIAN:
        # Only the right one of the two yields kana.
        text = max(data.decode("cp932", "replace"), data.decode("euc_jp", _EUC_ERRORS), key=_kana_over_errors)
        if _kana_over_errors(text) > 1:
            return text
    return data.decode(declared, _EUC_ERRORS if declared == "euc_jp" else "replace") if declared else decode(data)


def _kana_over_errors(text: str) -> int:
    return len(_KANA.findall(text)) - 2 * text.count("\ufffd")


def _declared(head: bytes) -> str | None:
    """The first declared encoding that Python has, other than the Unicode ones that have been ruled out."""
    for label in _DECLARED.findall(head):
        try:
            name = codecs.lookup(label.decode().lower().removeprefix("x-").replace("windows-31j", "cp932")).name
            b"a\xe9".decode(name, "replace")  # not every codec is a text encoding
        except (LookupError, UnicodeError):
            continue
        if not name.startswith(("utf", "ascii")):
            return _AS_BROWSERS_DO.get(name, name)
    return None


def _windows_euc(error: UnicodeError) -> tuple[str, int]:
    """Python's EUC-JP lacks ①, ㈱ and 髙, which Windows keeps at the same row and cell as in Shift_JIS."""
    assert isinstance(error, UnicodeDecodeError)
    pair = error.object[error.start : error.start + 2]
    if len(pair) < 2 or min(pair) < 0xA1 or max(pair) > 0xFE:
        return "\ufffd", error.start + 1
    lead, trail = divmod((pair[0] - 0xA1) * 94 + pair[1] - 0xA1, 188)
    shifted = bytes([lead + (0x81 if lead < 0x1F else 0xC1), trail + (0x40 if trail < 0x3F else 0x41)])
    return shifted.decode("cp932", "replace")[0], error.start + 2


codecs.register_error(_EUC_ERRORS, _windows_euc)
