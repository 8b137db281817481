"""JMA's addresses."""

import re
from typing import NamedTuple

BOSAI = "https://www.jma.go.jp/bosai"
FLOODS = f"{BOSAI}/flood/data/r8/flood_xml.json"

_IN_TEXT = re.compile(r"(?:https?://)?(?:www\.)?jma\.go\.jp/bosai/[!-~]+", re.IGNORECASE)
_ON_JMA = re.compile(r"(?:https?://)?(?:www\.)?jma\.go\.jp/", re.IGNORECASE)
_FILE = re.compile(r"/bosai/(?:forecast|warning)/data/(\w+)/([0-9]{6})\.json(?![\w/])", re.ASCII)
_PAGE_AREA = re.compile(r"[#&?]area_code=([0-9]{6,7})(?![0-9])")
# 十勝 and 奄美 are forecast in a neighbour's files.
_PUBLISHED_BY = {"014030": "014100", "460040": "460100"}


class Target(NamedTuple):
    """`product` is "forecast", "overview_forecast", "overview_week", a warning folder, or "page"."""

    product: str
    code: str


def target_of(url: str) -> Target | None:
    """What a URL of JMA, or of a mirror, is about."""
    if file := _FILE.search(url):
        return Target(file[1], file[2])
    if "/bosai/" in url and (page := _PAGE_AREA.search(url)):
        return Target("page", page[1])
    return None


def url_in(text: str) -> str | None:
    """The first JMA URL in `text` that is about an area."""
    return next((url.rstrip("\"'.,;:!?)]>") for url in _IN_TEXT.findall(text) if target_of(url)), None)


def is_on_jma(url: str) -> bool:
    return bool(_ON_JMA.match(url))


def publisher_of(office: str) -> str:
    return _PUBLISHED_BY.get(office, office)


def forecast_url(office: str, product: str = "forecast") -> str:
    return f"{BOSAI}/forecast/data/{product}/{publisher_of(office)}.json"


def warnings_url(office: str) -> str:
    # The older warning/data/warning/ files still answer, but have been frozen since 2026-05-28.
    return f"{BOSAI}/warning/data/r8/{office}.json"
