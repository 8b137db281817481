"""Postcodes, wards and districts, from Japan Post's table as scripts/postal_places.py cuts it down.

Every place is given as the five-digit code of its municipality or ward.
"""

import gzip
from functools import cache
from pathlib import Path

import msgspec

PATH = Path(__file__).with_name("postal.json.gz")
VERSION = 1
# So many districts of one town that begin alike (吉祥寺本町, 吉祥寺南町…) are known together by that beginning.
_DISTRICTS_FOR_A_STEM = 3


class PostalTable(msgspec.Struct):
    """`postcodes` has the shortest telling prefixes, `wards` names and readings, `districts` spelling keys."""

    postcodes: dict[str, str]
    wards: dict[str, tuple[str, str]]
    districts: dict[str, str]

    def with_postcode(self, digits: str) -> list[str]:
        prefixes = (digits[:length] for length in range(len(digits) + 1))
        return next((self.postcodes[prefix].split() for prefix in prefixes if prefix in self.postcodes), [])

    def with_district(self, key: str) -> list[str]:
        def has(names: str) -> bool:
            names = f" {names} "
            is_stem = not key.endswith("の") and names.count(f" {key}") >= _DISTRICTS_FOR_A_STEM
            return is_stem or f" {key} " in names or f" {key}町 " in names

        return [code for code, names in self.districts.items() if key in names and has(names)]


@cache
def postal_table() -> PostalTable:
    return msgspec.json.decode(gzip.decompress(PATH.read_bytes()), type=PostalTable)
