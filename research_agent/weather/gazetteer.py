"""JMA's own places, by name."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

from research_agent.weather.places import PREFECTURES, Place, Rank, places_of
from research_agent.weather.spelling import japanese_keys, key_of, latin_keys, romaji_of
from research_agent.weather.tables import Area, Tables

NEAR_NAMES = 5

_Match = tuple[Rank, Place]
_COUNTRY = re.compile(r"^日本国?(?=.{2})|(?<=.)\bjapan\W*$", re.IGNORECASE)
_COUNTY = re.compile("^[^の].{0,4}?郡|^.{2,8}?ぐん|^[a-z]{2,16}?gun")
_COUNTY_LAST = re.compile("(?:gun|district|county)$")
_WARD = re.compile("の?(?:[^ぁ-ゖ]|け){1,5}区|[ぁ-ゖ]{2,6}く|[a-z]{2,14}(?:ku|ward)")
_STREET = re.compile(r"[^\Wぁ-ゖ](?:\w*[^\Wぁ-ゖ])?")
_PART_OF = re.compile("(.+?[市町村])（?([^（）]{2,})）?")
_NICKNAMES = {
    "都内": "東京地方",
    "都心": "東京地方",
    "東京23区": "東京地方",
    "伊豆大島": "大島町",
    "関西": "近畿",
    "kansai": "kinki",
}
_WIDE_AREA_ENGLISH = re.compile(r"(?:Northern |Southern )?(\w*)")
_WIDE_AREA_ENDING = re.compile("(?:北部|南部|甲信)?(?:・.+)?地方.*")


class Gazetteer:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._places = places_of(tables)

    def with_code(self, code: str) -> Place | None:
        # An office is listed after a forecast area that shares its code, and a part after its municipality.
        return next((place for place in reversed(self._places) if place.code == code), None)

    def municipality(self, code: str) -> list[Place]:
        """The one with this five-digit national code, with which JMA's codes begin; none if JMA has no such."""
        return [place for place in self._places if place.rank is Rank.MUNICIPALITY and place.code[:5] == code][:1]

    def outer_places(self, key: str) -> Iterator[tuple[Place, str]]:
        """Each prefecture or municipality that `key` begins or ends with, and the rest of it."""
        for head, tail in _splits(key):
            for outer, rest in ((head, tail), (tail, head)) if key.isascii() else ((head, tail),):
                matches = self._qualified(outer) if outer[-1] in "市区町村" else self._named(outer)
                yield from ((place, rest) for rank, place in matches if rank <= Rank.MUNICIPALITY)

    def matching(self, name: str) -> list[Place]:
        """The places that fit `name` best."""
        key = _key(name)
        matches = self._qualified(key)
        if not matches and _COUNTRY.search(name):
            matches = self._qualified(key_of(_COUNTRY.sub("", name)))
        if not matches and not key.isascii() and len(key) > 2 and romaji_of(key).isascii():
            matches = self._qualified(key_of(romaji_of(key)))  # regions have an English name but no reading
        best = min((rank for rank, _ in matches), default=None)
        unique: dict[str, Place] = {}
        for rank, place in matches:
            if rank == best:
                unique.setdefault(place.label, place)
        return list(unique.values())

    def _named(self, key: str) -> list[_Match]:
        return (self._latin if key.isascii() else self._japanese).get(key, [])

    def _qualified(self, key: str) -> list[_Match]:
        """A name by itself, or with its prefecture or region before or after it."""
        if matches := self._named(key):
            return matches
        pairs = [pair for head, tail in _splits(key) for pair in ((head, tail), (tail, head))]
        for kind in (Rank.PREFECTURE, Rank.REGION):  # "Morioka, Iwate" is not 岩手町 in 盛岡地域
            for outer, inner in pairs:
                for area in (place for _, place in self._named(outer) if place.rank is kind):
                    found = self._local(inner) or self._local(inner.removeprefix("の"))
                    if inside := [match for match in found if area.holds(match[1])]:
                        return inside
        return self._local(key)

    def _local(self, key: str) -> list[_Match]:
        """A name by itself, with its county, or with a ward or street address that JMA does not list."""
        if matches := self._named(key):
            return matches
        without_county = _COUNTY.sub("", key)
        if without_county != key and (towns := _towns(self._local(without_county))):
            return towns
        for head, tail in _splits(key):
            if _COUNTY_LAST.search(tail) and (towns := _towns(self._named(head))):
                return towns
            for city, ward in ((head, tail), (tail, head)):
                is_ward = _WARD.fullmatch(ward) and (ward[-1] != "く" or romaji_of(city).isascii())
                if is_ward and (cities := [match for match in self._named(city) if match[1].has_wards]):
                    return cities
            is_address = head[-1] in "市区町村" and _STREET.fullmatch(tail)
            if is_address and (homes := [match for match in self._named(head) if key_of(match[1].name) == head]):
                return homes
        return []

    @cached_property
    def _japanese(self) -> dict[str, list[_Match]]:
        return _index(
            [(rank, place, name) for place in self._places for rank, name in _japanese_names(place)], japanese_keys
        )

    @cached_property
    def _latin(self) -> dict[str, list[_Match]]:
        names = [
            (place.rank, place, name) for place in self._places for name in place.english_names() | place.readings()
        ]
        return _index(names, latin_keys)

    def parts_of_wide_area(self, name: str) -> list[str]:
        """The prefectures of 関東, 九州 and the like, which have no forecast as a whole."""
        key = _key(name)
        prefectures = [
            PREFECTURES[office[:2]][0]
            for center in self._tables.areas.centers.values()
            if key in _wide_area_keys(center)
            for office in center.children
            if office[:2] in PREFECTURES
        ]
        return list(dict.fromkeys(prefectures))

    def near(self, name: str) -> list[str]:
        from difflib import get_close_matches

        key = key_of(name)
        index = self._latin if key.isascii() else self._japanese
        # A right name under a wrong prefecture comes first.
        endings = [tail for head, tail in _splits(key) if tail in index and head in index and len(tail) > 1]
        keys = [*endings, *get_close_matches(key, index, NEAR_NAMES, 0.75 if romaji_of(key).isascii() else 0.6)]
        return list(dict.fromkeys(place.label for near in keys for _, place in index[near]))[:NEAR_NAMES]


def _japanese_names(place: Place) -> Iterator[tuple[Rank, str]]:
    yield from place.written_names()
    yield from ((place.rank, reading) for reading in place.readings())
    is_part = place.rank is Rank.MUNICIPALITY and place.name[-1] not in "市町村"
    if is_part and (part := _PART_OF.fullmatch(place.name)) and not part[2].endswith("部") and part[2][1:] != "区":
        yield Rank.NICKNAME, part[2]  # 阿寒 for 釧路市阿寒


def _key(name: str) -> str:
    key = key_of(name)
    return _NICKNAMES.get(key, key)


def _wide_area_keys(center: Area) -> set[str]:
    short = _WIDE_AREA_ENDING.sub("", center.name)
    english = _WIDE_AREA_ENGLISH.findall(center.en_name)[0]
    names = {center.name, center.name.partition("地方")[0], short, f"{short}地方", english}
    return set(map(key_of, names - {"", "中国"}))  # 中国 by itself is China


def _index(names: list[tuple[Rank, Place, str]], keys_of: Callable[[list[str]], list[str]]) -> dict[str, list[_Match]]:
    index = defaultdict(list)
    for (rank, place, _), key in zip(names, keys_of([name for *_, name in names]), strict=True):
        if key:
            index[key].append((rank, place))
    return dict(index)


def _splits(key: str) -> Iterator[tuple[str, str]]:
    """Every way to cut `key` in two, the longest head first."""
    for cut in range(len(key) - 1, 0, -1):
        yield key[:cut], key[cut:]
        if key.isascii():
            yield key[:cut], key[cut - 1 :]  # a key keeps one of two like letters: "Tokyo Ota"


def _towns(matches: list[_Match]) -> list[_Match]:
    return [match for match in matches if match[1].rank is Rank.MUNICIPALITY and not match[1].name.endswith("市")]
