"""Units and counters: which spellings mean the same, and how they convert."""

import re

# kind: {size in the kind's base unit: spellings}
_MEASURES: dict[str, dict[float, str]] = {
    "%": {1: "%,パーセント,percent,per cent,pct", 10: "割"},
    "points": {1: "ポイント,percentage point"},
    "length": {
        0.000001: "μm,マイクロメートル,micrometer,micrometre",
        0.001: "mm,ミリメートル,millimeter,millimetre",
        0.01: "cm,センチ,センチメートル,centimeter,centimetre",
        0.0254: "インチ,inch,inches",
        0.3048: "フィート,ft,foot,feet",
        1: "m,メートル,meter,metre",
        1000: "km,キロメートル,kilometer,kilometre",
        1609.344: "マイル,mi,mile",
        1852: "海里,nautical mile",
    },
    "area": {
        1: "m2,平方メートル,平米,square meter,square metre",
        3.3058: "坪",
        4046.86: "エーカー,acre",
        1e4: "ha,ヘクタール,hectare",
        1e6: "km2,平方km,平方キロ,平方キロメートル,sq km,square km,square kilometer,square kilometre",
        2589988: "平方マイル,sq mi,square mile",
    },
    "mass": {
        0.001: "mg,ミリグラム,milligram",
        1: "g,グラム,gram",
        453.592: "lb",
        1000: "kg,キログラム,kilogram,kilo",
        1e6: "t,トン,ton,tonne,metric ton",
    },
    "volume": {
        0.001: "ml,cc,ミリリットル,milliliter,millilitre",
        1: "リットル,liter,litre",
        3.785: "ガロン,gallon",
        159: "バレル,barrel",
        1000: "m3,kl,立方メートル,キロリットル,cubic meter,cubic metre",
    },
    "time": {1: "秒,秒間,second", 60: "分,分間,minute", 3600: "時間,hour", 86400: "日間,day", 604800: "週間,week"},
    "months": {1: "か月,ヶ月,カ月,ヵ月,ケ月,箇月,month", 12: "年間,か年,year", 120: "decade"},
    "power": {1: "ワット,watt", 1e3: "kw,キロワット,kilowatt", 1e6: "mw,メガワット,megawatt", 1e9: "gw,gigawatt"},
    "bytes": {1e3: "kb,キロバイト", 1e6: "mb,メガバイト,megabyte", 1e9: "gb,ギガバイト,gigabyte", 1e12: "tb,terabyte"},
    "°C": {1: "°c,degrees celsius"},
    "°F": {1: "°f,degrees fahrenheit"},
    "yen": {1: "円,yen,jpy,¥"},
    "dollar": {1: "ドル,米ドル,usドル,dollar,us dollar,usd,$"},
    "euro": {1: "ユーロ,euro,eur,€"},
    "pound": {1: "ポンド,pound,gbp,£"},
    "yuan": {1: "元,人民元,yuan"},
    "won": {1: "ウォン"},
    "age": {1: "歳,才,years of age"},
    "rank": {1: "位,番目"},
    "people": {1: "人,名,people"},
    "households": {1: "世帯,戸,household"},
    "animals": {1: "匹,頭,尾,羽"},
    "倍": {1: "倍,fold"},
    "時": {1: "時"},
}
# These count things, and writers exchange them freely.
_COUNTERS = (
    "つ,個,件,種,種類,品,品目,品種,本,枚,台,基,棟,軒,隻,機,冊,点,回,か所,ヶ所,カ所,ヵ所,箇所,か国,ヶ国,カ国,社,校,店,店舗,局,"
    "議席,席,票,号,番,条,章,期,次,代,世,階,色,府県,都道府県,県,市町村,都市,団体,地域,路線,島,周年,曲,作,部門,段階"
)
# A spelling that stands for several units.
_AMBIGUOUS = {
    "キロ": "km,kg",
    "ミリ": "mm,ml,mg",
    "度": "°c,回",
    "°": "°c,°f,回",
    "degree": "°c,°f,回",
    "time": "倍,回",
    "日": "日間",
    "年": "年間",
    "years old": "歳,年間",
    "year old": "歳,年間",
}

Reading = tuple[str, float]

READINGS: dict[str, tuple[Reading, ...]] = {
    spelling: ((kind, size),)
    for kind, sizes in _MEASURES.items()
    for size, spellings in sizes.items()
    for spelling in spellings.split(",")
}
READINGS |= dict.fromkeys(_COUNTERS.split(","), (("count", 1),))
READINGS |= {word: tuple(READINGS[unit][0] for unit in units.split(",")) for word, units in _AMBIGUOUS.items()}

_SPELLINGS = "|".join(
    re.escape(spelling).replace(r"\ ", "[ -]") for spelling in sorted(READINGS, key=len, reverse=True)
)
_UNIT = re.compile(rf"[ -]?({_SPELLINGS})(?:(?<![a-z])|s?(?![a-z]))", re.IGNORECASE | re.ASCII)


def unit_at(text: str, at: int) -> tuple[tuple[Reading, ...], int]:
    """The readings of the unit that starts at `at`, and where it ends."""
    found = _UNIT.match(text, at)
    return (READINGS[found[1].lower().replace("-", " ")], found.end()) if found else ((), at)
