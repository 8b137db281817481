"""Every place in JMA's area tables, with the names that it goes by."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import takewhile

from research_agent.weather.tables import Area, Areas, Tables

# In the order of their codes. JMA's tables have no readings for them, and no 北海道 or 沖縄県 at all.
_PREFECTURES = """
北海道:ほっかいどう 青森県:あおもり 岩手県:いわて 宮城県:みやぎ 秋田県:あきた 山形県:やまがた 福島県:ふくしま
茨城県:いばらき 栃木県:とちぎ 群馬県:ぐんま 埼玉県:さいたま 千葉県:ちば 東京都:とうきょう 神奈川県:かながわ
新潟県:にいがた 富山県:とやま 石川県:いしかわ 福井県:ふくい 山梨県:やまなし 長野県:ながの 岐阜県:ぎふ
静岡県:しずおか 愛知県:あいち 三重県:みえ 滋賀県:しが 京都府:きょうと 大阪府:おおさか 兵庫県:ひょうご
奈良県:なら 和歌山県:わかやま 鳥取県:とっとり 島根県:しまね 岡山県:おかやま 広島県:ひろしま 山口県:やまぐち
徳島県:とくしま 香川県:かがわ 愛媛県:えひめ 高知県:こうち 福岡県:ふくおか 佐賀県:さが 長崎県:ながさき
熊本県:くまもと 大分県:おおいた 宮崎県:みやざき 鹿児島県:かごしま 沖縄県:おきなわ
"""
PREFECTURES = {f"{number:02}": entry.split(":") for number, entry in enumerate(_PREFECTURES.split(), 1)}
# The office of the capital, where a prefecture has several.
_CAPITAL_OFFICES = {"01": "016000", "46": "460100", "47": "471000"}
# The last character of a name: its readings, and its words in English.
_ENDINGS = {
    "市": (("し",), ("city",)),
    "区": (("く",), ("city", "ward")),
    "町": (("ちょう", "まち"), ("town",)),
    "村": (("むら", "そん"), ("village",)),
    "県": (("けん",), ("prefecture", "pref")),
    "府": (("ふ",), ("prefecture", "pref")),
    "都": (("と",), ("prefecture", "pref", "metropolis", "city")),
    "道": ((), ("prefecture", "pref")),
}
_CITY_OF_WARD = re.compile("(.+市).+区")
_WHOLE_NAME = re.compile(".+[市町村]")
_WHOLE_KANA = re.compile(".+(?:し|ちょう|まち|むら|そん)")
_WHOLE_ENGLISH = re.compile(r"[\w-]+ (?:City|Town|Village)")
_ENGLISH_ENDING = re.compile(" (?:City|Town|Village|Ward|Region|Area|Prefecture|Islands)$")
_REGION_ENDING = re.compile("(?:地方|地域|地区|諸島)$")
_COMPASS = re.compile("[東西南北中]+部")


class Rank(IntEnum):
    """Among places of the same name, the lowest rank is the one meant."""

    PREFECTURE = 0
    MUNICIPALITY = 1
    REGION = 2
    NICKNAME = 3


@dataclass(frozen=True)
class Place:
    """`zones` holds the class20 codes whose warnings count, under the names of the place's parts."""

    code: str
    name: str
    rank: Rank
    office: str
    class10: str
    zones: tuple[tuple[str, tuple[str, ...]], ...]
    kana: str = ""
    english: str = ""
    has_station: bool = False

    @property
    def prefecture(self) -> str:
        return PREFECTURES[self.office[:2]][0]

    @property
    def label(self) -> str:
        """A name that means this place alone."""
        return self.name if self.name.startswith(self.prefecture) else self.prefecture + self.name

    @property
    def has_wards(self) -> bool:
        """Designated cities are numbered from 100 within their prefecture."""
        return self.rank is Rank.MUNICIPALITY and self.code[2] == "1" and self.name.endswith("市")

    def holds(self, other: "Place") -> bool:
        if other.rank is Rank.PREFECTURE:
            return False
        if self.rank is Rank.PREFECTURE:
            return self.prefecture == other.prefecture
        return any(code in codes for code in other.zones[0][1][:1] for _, codes in self.zones)

    def outshines(self, other: "Place") -> bool:
        """Whether nearly everyone means this place by a name that it shares with `other`."""
        is_capital = self.name == f"{self.prefecture[:-1]}市"
        is_known_city = self.has_station and self.name.endswith("市")
        return self.has_wards or is_capital or (is_known_city and other.name[-1] in "町村")

    def written_names(self) -> Iterator[tuple[Rank, str]]:
        yield self.rank, self.name
        if self.rank is Rank.REGION:
            short = _REGION_ENDING.sub("", self.name)
            yield from ((Rank.NICKNAME, name) for name in {short, *short.split("・")} if len(name) > 1)
        elif self._ending:
            yield self.rank, self.name[:-1]

    def readings(self) -> set[str]:
        if not self.kana:
            return set()
        stem = self._stem_reading
        return {self.kana, stem, *(stem + reading for reading in self._ending_readings)}

    def english_names(self) -> set[str]:
        if not self.english:
            return set()
        stem = _ENGLISH_ENDING.sub("", self.english)
        words = _ENDINGS[self._ending][1] if self._ending else ("ちほう",) if self.rank is Rank.REGION else ()
        return {self.english, stem, *(stem + ending for ending in (*self._ending_readings, *words))}

    @property
    def _ending(self) -> str:
        return self.name[-1] if self.rank is not Rank.REGION and self.name[-1] in _ENDINGS else ""

    @property
    def _ending_readings(self) -> tuple[str, ...]:
        return _ENDINGS[self._ending][0] if self._ending else ()

    @property
    def _stem_reading(self) -> str:
        if self.rank is Rank.PREFECTURE:
            return self.kana
        return next((self.kana[: -len(end)] for end in self._ending_readings if self.kana.endswith(end)), self.kana)


def places_of(tables: Tables) -> list[Place]:
    """Prefectures, municipalities and regions. An area whose parents are not listed is left out."""
    seats = {entry.class20 for office in tables.forecast_areas.values() for entry in office}
    regions: list[Place] = []
    parts = defaultdict(list)
    for code, office in tables.areas.offices.items():
        inside = list(_inside(code, tables.areas)) if code[:2] in PREFECTURES else []
        for place in inside:
            if place.rank is Rank.REGION:
                regions.append(place)
            else:
                ward = _CITY_OF_WARD.fullmatch(place.name)
                parts[ward[1] if ward else place.code[:5]].append(place)
        if forecast_areas := [place for place in inside if place.code == place.class10]:
            regions.append(_joined(forecast_areas, code=code, name=office.name, english=office.en_name))
    municipalities = [place for group in parts.values() for place in _municipality(group, seats)]
    return [*_prefectures(regions), *municipalities, *regions]


def _inside(office_code: str, areas: Areas) -> Iterator[Place]:
    """An office's forecast areas, their districts, and the municipalities or parts of them in each."""
    office = areas.offices[office_code]

    def place(code: str, name: str, area: Area, class10: str, towns: Iterable[str]) -> Place:
        rank = Rank.MUNICIPALITY if code in areas.class20s else Rank.REGION
        return Place(code, name, rank, office_code, class10, ((name, tuple(towns)),), area.kana, area.en_name)

    for class10, area in _children(office, areas.class10s):
        districts = list(_children(area, areas.class15s))
        yield place(class10, area.name, area, class10, (town for _, each in districts for town in each.children))
        for class15, district in districts:
            # The 北部 of 奄美地方 is not that of 鹿児島県.
            within = office.name if _COMPASS.fullmatch(district.name) and office.name.endswith("地方") else ""
            if class15 != class10:
                yield place(class15, within + district.name, district, class10, district.children)
            for code, town in _children(district, areas.class20s):
                yield place(code, town.name, town, class10, [code])


def _children(parent: Area, level: dict[str, Area]) -> Iterator[tuple[str, Area]]:
    return ((code, level[code]) for code in parent.children if code in level and level[code].name)


def _joined(parts: Sequence[Place], *, code: str, name: str, english: str, kana: str = "") -> Place:
    """A place with the forecast of its first part and the warnings of them all."""
    zones = tuple(zone for part in parts for zone in part.zones)
    return replace(parts[0], code=code, name=name, english=english, kana=kana, zones=zones)


def _prefectures(regions: Sequence[Place]) -> Iterator[Place]:
    by_code = {region.code: region for region in regions}
    for number, (name, kana) in PREFECTURES.items():
        if office := by_code.get(_CAPITAL_OFFICES.get(number, f"{number}0000")):
            yield replace(office, name=name, kana=kana, english=kana, rank=Rank.PREFECTURE)


def _municipality(parts: list[Place], seats: set[str]) -> list[Place]:
    """The municipality, then the parts that JMA splits it into (釧路市 is listed only as 釧路市釧路 and two more)."""
    parts.sort(key=lambda part: (part.code not in seats, part.code))
    whole, others = parts[0], []
    if len(parts) > 1 and (name := _WHOLE_NAME.match(_shared_start([part.name for part in parts]))):
        kana = _WHOLE_KANA.match(_shared_start([part.kana for part in parts]))
        english = _WHOLE_ENGLISH.search(whole.english)
        code = f"{whole.code[:4]}000" if whole.name.endswith("区") else f"{whole.code[:5]}00"
        whole = _joined(
            parts, code=code, name=name[0], kana=kana[0] if kana else "", english=english[0] if english else ""
        )
        # 佐世保市's parts are both read させぼし, which is to mean the whole.
        others = [replace(part, kana="") if part.kana == whole.kana else part for part in parts]
    elif len(parts) > 1:
        others = parts[1:]
    return [replace(whole, has_station=True) if parts[0].code in seats or whole.code in seats else whole, *others]


def _shared_start(names: Sequence[str]) -> str:
    return "".join(column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*names, strict=False)))
