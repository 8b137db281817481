"""The warnings and advisories in force for a place."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from research_agent.errors import ToolError
from research_agent.i18n import tr
from research_agent.weather.forecast import Flood
from research_agent.weather.places import Place, Rank
from research_agent.weather.replies import FloodBulletin, WarningReport
from research_agent.weather.urls import publisher_of

_GRADES = ("注意報", "警報", "危険警報", "特別警報")
# The codes of each phenomenon, by grade.
_LEVELLED = {"大雨": "10 03 43 33", "土砂災害": "29 09 49 39", "高潮": "19 08 48 38"}
_PLAIN = {
    "暴風": "- 05 - 35",
    "暴風雪": "- 02 - 32",
    "大雪": "12 06 - 36",
    "波浪": "16 07 - 37",
    "強風": "15",
    "風雪": "13",
}
_PLAIN |= {"雷": "14", "融雪": "17", "濃霧": "20", "乾燥": "21", "なだれ": "22", "低温": "23", "霜": "24"}
_PLAIN |= {"着氷": "25", "着雪": "26"}
_KINDS = {
    code: (grade, (f"レベル{'２３４５'[grade]}" if phenomenon in _LEVELLED else "") + phenomenon + _GRADES[grade])
    for phenomenon, codes in (_LEVELLED | _PLAIN).items()
    for grade, code in enumerate(codes.split())
    if code != "-"
}
_LIFTED = "解除"
_FLOOD_LIFTED = "1"
_REAL, _DRILL = "通常", "訓練"
_MUNICIPALITY_DIGITS = 5


def warnings_in_force(reports: Sequence[WarningReport], place: Place) -> dict[str, list[str]]:
    """Each warning's official name, the gravest first, with the parts of `place` that it is in force for.

    There is one report for each product (rain, wind, waves...), and the oldest of them counts as much as the newest.
    """
    in_force: defaultdict[str, set[str]] = defaultdict(set)
    for report in reports:
        for item in report.warning.class20_items:
            in_force[item.area_code] |= {kind.code for kind in item.kinds if kind.code and kind.status != _LIFTED}
    listed = {part: [area for code in codes for area in _listed_as(code, in_force)] for part, codes in place.zones}
    if not any(listed.values()):
        raise ToolError(tr("JMA's list of warnings does not cover {place}.", place=place.label))
    parts: defaultdict[str, list[str]] = defaultdict(list)
    for part, areas in listed.items():
        for code in {code for area in areas for code in in_force[area]}:
            parts[code].append(part)
    return {_kind(code)[1]: parts[code] for code in sorted(parts, key=lambda code: (-_kind(code)[0], code))}


def _listed_as(code: str, areas: dict[str, set[str]]) -> list[str]:
    """The area itself or, where JMA has split or joined it since our tables were fetched, its municipality."""
    if code in areas:
        return [code]
    return [area for area in areas if area[:_MUNICIPALITY_DIGITS] == code[:_MUNICIPALITY_DIGITS]]


def _kind(code: str) -> tuple[int, str]:
    return _KINDS.get(code, (1, f"名称不明の警報・注意報（コード{code}）"))


def floods_in_force(bulletins: Sequence[FloodBulletin], place: Place) -> tuple[list[Flood], list[Flood]]:
    """The river flood warnings for `place`, and those for its prefecture that name no area; the gravest first."""
    latest = {
        bulletin.river_code or bulletin.river_name: bulletin
        for bulletin in sorted(bulletins, key=lambda bulletin: bulletin.report_datetime)
        if bulletin.status == _REAL and bulletin.info_type != _DRILL
    }
    towns = {code[:_MUNICIPALITY_DIGITS] for _, codes in place.zones for code in codes}
    here: list[Flood] = []
    nearby: list[Flood] = []
    for bulletin in sorted(latest.values(), key=lambda bulletin: bulletin.item.code, reverse=True):
        if bulletin.item.code.startswith(_FLOOD_LIFTED):
            continue
        flood = Flood(bulletin.item.name or _flood_name(bulletin.item.code), bulletin.river_name)
        if listed := {code[:_MUNICIPALITY_DIGITS] for code in (*bulletin.class20_codes, *bulletin.class20s)}:
            here += [flood] if listed & towns else []
        elif {place.office, publisher_of(place.office)} & set(bulletin.office_codes):
            (here if place.rank is Rank.PREFECTURE else nearby).append(flood)
    return here, nearby


def gravest_first(names: Iterable[str]) -> list[str]:
    def grade(name: str) -> int:
        return max((grade for grade, word in enumerate(_GRADES) if word in name), default=1)

    return sorted(names, key=grade, reverse=True)


def _flood_name(code: str) -> str:
    if (grade := "2345".find(code[:1] or "?")) < 0:
        return _kind(f"氾濫{code}")[1]
    return f"レベル{'２３４５'[grade]}氾濫{_GRADES[grade]}"
