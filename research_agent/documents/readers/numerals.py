"""The numbers before list items, in the styles that Word names."""

_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")
_KANJI = "〇一二三四五六七八九"
_AIUEO = "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン"
_IROHA = "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン"
_SERIES = {
    **dict.fromkeys(["aiueo", "aiueoFullWidth"], _AIUEO),
    **dict.fromkeys(["iroha", "irohaFullWidth"], _IROHA),
    **dict.fromkeys(["decimalEnclosedCircle", "decimalEnclosedCircleChinese"], "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
}
_ROMAN_DIGITS = ("", "a", "aa", "aaa", "ab", "b", "ba", "baa", "baaa", "ac")
_LARGEST = 3999


def numeral(number: int, style: str) -> str:
    plain = str(number)
    if style == "none":
        return ""
    if not 0 < number <= _LARGEST:
        return plain
    if style in _SERIES:
        return _SERIES[style][number - 1 : number] or plain
    if style in ("lowerLetter", "upperLetter", "lowerRoman", "upperRoman"):
        text = _roman(number) if style.endswith("Roman") else chr(97 + (number - 1) % 26) * ((number + 25) // 26)
        return text.upper() if style.startswith("upper") else text
    if style.startswith(("japaneseCounting", "japaneseLegal", "chineseCounting")):
        places = zip(f"{number:04}", ("千", "百", "十", ""), strict=True)
        return "".join(("" if d == "1" and unit else _KANJI[int(d)]) + unit for d, unit in places if d != "0")
    others = {
        "decimalZero": f"{number:02}",
        "decimalFullWidth": plain.translate(_FULL_WIDTH),
        "decimalEnclosedParen": f"({number})",
        "decimalEnclosedFullstop": f"{number}.",
        "ideographDigital": "".join(_KANJI[int(digit)] for digit in plain),
    }
    return others.get(style, plain)


def _roman(number: int) -> str:
    places = zip(f"{number:04}", ("m??", "cdm", "xlc", "ivx"), strict=True)
    return "".join(_ROMAN_DIGITS[int(digit)].translate(str.maketrans("abc", letters)) for digit, letters in places)
