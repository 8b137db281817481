"""The place that a name means: one of JMA's, or the municipality of a station, ward, district or postcode."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from research_agent.errors import AmbiguousError, ToolError
from research_agent.i18n import tr
from research_agent.text.plain import shorten
from research_agent.weather.gazetteer import Gazetteer
from research_agent.weather.places import Place, Rank
from research_agent.weather.postal import postal_table
from research_agent.weather.spelling import key_of, latin_keys
from research_agent.weather.tables import Tables

MAX_NAME_LENGTH = 100
LISTED_CHOICES = 20

_POSTCODE = re.compile(r"(?:〒|郵便番号)? ?(?<![0-9-])([0-9]{3})[-‐−ー]?([0-9]{4})(?![0-9])")
_STATION = re.compile(r"(?:JR ?)?(.+?)(?:駅(?:前|[東西南北]口)?|えき|[ -](?:station|eki))", re.IGNORECASE)
_WARD_AND_DISTRICT = re.compile(r"(.{1,4}?区)([^\dぁ-ゖ]\D*).*")
_CITY_AND_WARD = re.compile("(.+?市)(.+区)")
# Of Tokyo's wards, these have namesakes in other cities.
_SHARED_WARDS = ("中央区", "港区", "北区")
_NAMES_TOKYO = re.compile("東京|とうきょう|tokyo")
_WHOLE_COUNTRY = ("日本", "全国")
_TOKYO_WARDS = "131"


class AmbiguousPlaceError(AmbiguousError):
    def __init__(self, name: str, choices: list[str]) -> None:
        listed = ", ".join(choices[:LISTED_CHOICES]) + (", …" if choices[LISTED_CHOICES:] else "")
        super().__init__(tr("{name} fits several places. Give one of: {choices}", name=name, choices=listed))
        self.name, self.choices = name, choices


class UnknownPlaceError(ToolError):
    """`choices` are the places with a near name."""

    def __init__(self, name: str, choices: list[str]) -> None:
        shown = shorten(name, 40)
        super().__init__(
            tr("No place called {name!r} is known in Japan. Did you mean {near}?", name=shown, near=", ".join(choices))
            if choices
            else tr(
                "No place called {name!r} is known. Only Japan is covered: give a city or postcode.",
                name=shown,
            )
        )
        self.name, self.choices = name, choices


class _Found(NamedTuple):
    """The name is clear if one place is `meant`. `lesser` places have the name too, but are hardly meant by it."""

    meant: list[Place]
    lesser: list[Place]


class PlaceFinder:
    def __init__(self, tables: Tables) -> None:
        self._jma = Gazetteer(tables)

    def find(self, name: str) -> tuple[Place, list[Place]]:
        """The place meant, and lesser ones of the same name."""
        if len(name) > MAX_NAME_LENGTH:
            raise ToolError(tr("A place name has at most {count} characters. Give it alone.", count=MAX_NAME_LENGTH))
        plain = unicodedata.normalize("NFKC", name).strip()
        meant, lesser = self._search(plain, districts=True)
        if not meant and (postcode := _POSTCODE.search(plain)):  # an address in a form that we cannot read
            meant = self._search(postcode[0].strip(), districts=True).meant
        if len(meant) == 1:
            return meant[0], lesser
        if choices := [place.label for place in meant] + self._jma.parts_of_wide_area(name):
            raise AmbiguousPlaceError(name, choices)
        # A station is often in the district of its name, but too often not to answer for it unasked.
        station = _STATION.fullmatch(plain)
        guesses = self._search(station[1], districts=True).meant if station else []
        raise UnknownPlaceError(name, [place.label for place in guesses] or self._near(plain))

    def knows(self, name: str, *, districts: bool = True) -> bool:
        """Whether `name` fits one place or several. Many ordinary words (公園, 学校) are districts somewhere."""
        if len(name) > MAX_NAME_LENGTH:
            return False
        found = self._search(unicodedata.normalize("NFKC", name).strip(), districts=districts)
        return bool(found.meant or self._jma.parts_of_wide_area(name))

    def with_code(self, code: str) -> Place:
        """By JMA's area code or, where it has none such, by postcode."""
        if place := self._jma.with_code(code):
            return place
        if _POSTCODE.fullmatch(code):
            return self.find(code)[0]
        raise ToolError(tr("JMA lists no area with the code {code}. Give a place name, such as 札幌.", code=code))

    def _near(self, name: str) -> list[str]:
        """Names that are spelled alike, and the places that this one is made of."""
        key = key_of(name)
        if key in _WHOLE_COUNTRY:
            return []
        outer, rest = next((pair for pair in self._jma.outer_places(key) if len(pair[0].name) > 2), (None, ""))
        parts = [*self._well_known(rest.removeprefix("の")), outer] if outer and not key.isascii() else []
        return list(dict.fromkeys([*self._jma.near(name), *(place.label for place in parts)]))

    def _search(self, name: str, *, districts: bool) -> _Found:
        if postcode := _POSTCODE.search(name):
            if address := name.replace(postcode[0], " ").strip():
                return self._search(address, districts=districts)
            return _Found(self._municipalities(postal_table().with_postcode(postcode[1] + postcode[2])), [])
        key = key_of(name)
        listed, famous = self._jma.matching(name), self._well_known(key)
        if famous:
            return _against_well_known(key, famous, listed)
        if self._jma.parts_of_wide_area(name) and all(place.name[-1] in "町村" for place in listed):
            return _Found([], [])  # 東北 is not 東北町
        if listed:
            return self._against_districts(key, listed) if districts else _most_likely(listed)
        if station := _STATION.fullmatch(name):
            return self._station(station[1], districts=districts)
        return _Found(self._within(key, districts=districts) or (self._local(key) if districts else []), [])

    def _against_districts(self, key: str, listed: list[Place]) -> _Found:
        """JMA's places, with the wards and districts that may as well be meant."""
        found = _most_likely(listed)
        place, rivals = found.meant[0], []
        if len(found.meant) == 1 and place.name in _SHARED_WARDS and not _NAMES_TOKYO.search(key):
            address = _WARD_AND_DISTRICT.fullmatch(key)
            codes = [place.code[:5], *self._wards.get(key_of(place.name), [])]
            return _Found(self._municipalities(_holding(address[2], codes) if address else codes), [])
        if place.name[-1] in "町村" and not place.has_station and key == key_of(place.name[:-1]):
            rivals = [code for code in postal_table().with_district(key) if code.startswith(_TOKYO_WARDS)]
        if all(each.name[-1] in "町村" and key != key_of(each.name) for each in found.meant):
            rivals = [*self._wards.get(key, []), *rivals]
        return _Found([*found.meant, *self._municipalities(rivals)], found.lesser)

    def _station(self, name: str, *, districts: bool) -> _Found:
        key = key_of(name)
        if famous := self._well_known(key):
            is_also_a_city = any(place.name.endswith("市") for place in self._jma.matching(name))
            return self._search(name, districts=districts) if is_also_a_city else _Found(famous, [])
        listed = self._jma.matching(name)
        if listed and listed[0].rank is Rank.PREFECTURE:
            listed = self._jma.matching(name + ("-shi" if name.isascii() else "市")) or listed
        found = _most_likely([place for place in listed if place.rank is not Rank.REGION])
        if districts and found.meant and all(place.name[-1] in "町村" for place in found.meant):
            in_cities = [code for code in postal_table().with_district(key) if code[2] == "1"]
            return _Found([*found.meant, *self._municipalities(in_cities)], [])
        wards = self._municipalities(self._wards.get(key, [])) if districts and not found.meant else []
        return _Found(wards, []) if wards else found

    def _within(self, key: str, *, districts: bool) -> list[Place]:
        """A small place with its prefecture or city: 東京 上野, 大阪の日本橋, "Umeda, Osaka"."""
        for outer, inner in self._jma.outer_places(key):
            inner = inner.removeprefix("の")
            station = _STATION.fullmatch(inner)
            for name in [inner, station[1]] if station else [inner]:
                for places in (self._well_known(name), self._local(name, every=True) if districts else []):
                    if inside := [place for place in places if outer.holds(place)]:
                        return inside
        return []

    def _local(self, key: str, *, every: bool = False) -> list[Place]:
        """The wards of this name or else the districts; with `every`, both."""
        if len(key) < 2 or key in _WHOLE_COUNTRY:
            return []
        codes = self._wards.get(key, [])
        if not codes and (address := _WARD_AND_DISTRICT.fullmatch(key)):
            codes = _holding(address[2], self._wards.get(address[1], []))
        if every or not codes:
            codes = [*codes, *postal_table().with_district(key)]
        return self._municipalities(sorted(codes, key=lambda code: code[2] != "1"))  # the great cities first

    def _well_known(self, key: str) -> list[Place]:
        towns = dict.fromkeys(_well_known_towns().get(key, []))
        return [place for town in towns for place in self._jma.matching(town)]

    def _municipalities(self, codes: Iterable[str]) -> list[Place]:
        """JMA lists most cities with wards only as a whole."""
        places: dict[str, Place] = {}
        for code in codes:
            ward = _CITY_AND_WARD.fullmatch(postal_table().wards.get(code, ("", ""))[0])
            for place in self._jma.municipality(code) or (self._jma.matching(ward[1]) if ward else []):
                places[place.label] = place
        return list(places.values())

    @cached_property
    def _wards(self) -> dict[str, list[str]]:
        """The codes of the designated cities' wards, by each spelling."""
        wards = defaultdict(list)
        for code, (name, reading) in postal_table().wards.items():
            ward, kana = name.partition("市")[2], key_of(reading)
            stems = {ward[:-1], kana[:-1], latin_keys([kana[:-1]])[0]} if len(ward) > 2 else set()
            for spelling in {ward, kana, *latin_keys([kana, f"{kana[:-1]}ward"]), *stems}:
                wards[key_of(spelling)].append(code)
        return dict(wards)


def _most_likely(places: list[Place]) -> _Found:
    major = [place for place in places if all(other is place or place.outshines(other) for other in places)]
    meant = major if len(major) == 1 else places
    return _Found(meant, [place for place in places if place not in meant])


def _against_well_known(key: str, famous: list[Place], listed: list[Place]) -> _Found:
    """上野 is Tokyo's and not 上野村, but 大崎 may well be 大崎市, and 大井町 is a town's whole name."""
    others = [place for place in listed if place not in famous and place.rank is not Rank.REGION]
    rivals = [place for place in others if place.name[-1] not in "町村" or key == key_of(place.name)]
    return _Found([*famous, *rivals], [place for place in others if place not in rivals])


def _holding(district: str, codes: list[str]) -> list[str]:
    """Those of the wards that have the district, if any has."""
    having = postal_table().with_district(district)
    return [code for code in codes if code in having] or codes


@cache
def _well_known_towns() -> dict[str, list[str]]:
    towns = defaultdict(list)
    for line in Path(__file__).with_name("well_known.txt").read_text("utf-8").splitlines():
        if line.startswith("#"):
            continue
        town, *entries = line.split()
        for name, _, reading in (entry.partition(":") for entry in entries):
            for key in {key_of(name), key_of(reading), *latin_keys([reading])} - {""}:
                towns[key].append(town)
    return towns
