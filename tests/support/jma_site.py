"""A small JMA on a loopback server: real names and codes, invented weather.

    site = JmaSite(new_server(allowed=False), monkeypatch)

Every place in `OFFICES` then has a forecast, an overview and no warnings. An area's weather today is `weather_of(its
code)`, and a station's maximum today is `maximum_of(its code)`.
"""

from datetime import datetime, timedelta, timezone

JST = timezone(timedelta(hours=9))
CENTERS = {
    "01": ("北海道地方", "Hokkaido"),
    "13": ("関東甲信地方", "Kanto Koshin"),
    "14": ("関東甲信地方", "Kanto Koshin"),
}
# office -> forecast area -> stations, municipalities. The first municipality is the one with the station.
OFFICES = {
    "016000 石狩・空知・後志地方 Ishikari_Sorachi_Shiribeshi": {
        "016010 石狩地方 Ishikari_Region": (["14163 札幌"], ["0110000 札幌市 Sapporo_City さっぽろし"]),
        "016030 後志地方 Shiribeshi_Region": (["16217 倶知安"], ["0139500 ニセコ町 Niseko_Town にせこちょう"]),
    },
    "014100 釧路・根室地方 Kushiro_Nemuro": {
        "014020 釧路地方 Kushiro_Region": (
            ["19432 釧路"],
            [
                "0120601 釧路市釧路 Kushiro,_Kushiro_City くしろしくしろ",
                "0120602 釧路市阿寒 Akan,_Kushiro_City くしろしあかん",
                "0166100 釧路町 Kushiro_Town くしろちょう",
            ],
        ),
    },
    "014030 十勝地方 Tokachi": {
        "014030 十勝地方 Tokachi_Region": (["20432 帯広"], ["0120700 帯広市 Obihiro_City おびひろし"]),
    },
    "130000 東京都 Tokyo": {
        "130010 東京地方 Tokyo_Region": (
            ["44132 東京"],
            [
                "1310100 千代田区 Chiyoda_City ちよだく",
                "1320600 府中市 Fuchu_City ふちゅうし",
                "1321300 東村山市 Higashimurayama_City ひがしむらやまし",
            ],
        ),
        "130020 伊豆諸島北部 Northern_Izu_Islands": (["44172 大島"], ["1336100 大島町 Oshima_Town おおしままち"]),
        "130030 伊豆諸島南部 Southern_Izu_Islands": (["44263 八丈島"], ["1340100 八丈町 Hachijo_Town はちじょうまち"]),
    },
    "140000 神奈川県 Kanagawa": {
        "140010 東部 Eastern_Region": (
            ["46106 横浜"],
            ["1410000 横浜市 Yokohama_City よこはまし", "1420700 茅ヶ崎市 Chigasaki_City ちがさきし"],
        ),
    },
    "270000 大阪府 Osaka": {
        "270000 大阪府 Osaka_Prefecture": (["62078 大阪"], ["2710000 大阪市 Osaka_City おおさかし"]),
    },
    "340000 広島県 Hiroshima": {
        "340010 南部 Southern_Region": (
            ["67437 広島", "67401 福山"],
            [
                "3410100 広島市中区 Hiroshima_City_Naka_Ward ひろしましなかく",
                "3410200 広島市東区 Hiroshima_City_Higashi_Ward ひろしましひがしく",
                "3420800 府中市 Fuchu_City ふちゅうし",
            ],
        ),
    },
}  # fmt: skip
PUBLISHED_BY = {"014030": "014100"}
# Weekly areas that are not the whole office: forecast area -> code, name, station.
WEEK_AREAS = {
    "130010": ("130010", "東京地方", "44132 東京"),
    "130020": ("130100", "伊豆諸島", "44263 八丈島"),
    "130030": ("130100", "伊豆諸島", "44263 八丈島"),
    "014030": ("014030", "十勝地方", "20432 帯広"),
}
OVERVIEW = "高気圧に覆われています。\n\n　明日は気圧の谷の影響で曇るでしょう。"


def weather_of(area):
    return {"130020": "雨", "130030": "くもり所により雨", "014030": "雪"}.get(area, "晴れ時々くもり")


def maximum_of(station):
    return 10 + int(station) % 20


def _fields(entry):
    return [field.replace("_", " ") for field in entry.split()]


def _named(entry):
    code, name, *_ = _fields(entry)
    return {"code": code, "name": name}


def _week_area(office, area):
    stations, _ = next(iter(OFFICES[office].values()))
    return WEEK_AREAS.get(area[:6], (*_fields(office)[:2], stations[0]))


def tables():
    """The area tables, by their paths."""
    areas = {level: {} for level in ("centers", "offices", "class10s", "class15s", "class20s")}
    stations_of, weeks, weeks_of = {}, {}, {}

    def add(level, code, name, english, kana=None, *, under):
        areas[level][code] = {"name": name, "enName": english, "children": []} | ({"kana": kana} if kana else {})
        if under:
            areas[level][code]["parent"] = under[1]
            areas[under[0]][under[1]]["children"].append(code)

    for office, forecast_areas in OFFICES.items():
        code, center = office[:6], CENTERS.get(office[:2], ("西日本", "West"))
        if center[0] not in areas["centers"]:
            add("centers", center[0], *center, under=None)
        add("offices", *_fields(office), under=("centers", center[0]))
        for area, (stations, towns) in forecast_areas.items():
            class10, district = area[:6], area[:5] + "1"
            add("class10s", *_fields(area), under=("offices", code))
            add("class15s", district, *_fields(area)[1:], under=("class10s", class10))
            for town in towns:
                add("class20s", *_fields(town), under=("class15s", district))
            amedas, (week, _, week_station) = [station[:5] for station in stations], _week_area(office, area)
            stations_of.setdefault(code, []).append({"class10": class10, "amedas": amedas, "class20": towns[0][:7]})
            weeks.setdefault(code, []).append({"srf": class10, "week": week, "amedas": week_station[:5]})
            weeks_of[class10] = [week]
    return {
        "/bosai/common/const/area.json": areas,
        "/bosai/forecast/const/forecast_area.json": stations_of,
        "/bosai/forecast/const/week_area.json": weeks,
        "/bosai/forecast/const/week_area05.json": weeks_of,
    }


def forecast(code, issued):
    """An office's forecast as it is laid out at 05, 11 or 17 o'clock."""
    rows = [
        (office, area, stations)
        for office, areas in OFFICES.items()
        for area, (stations, _) in areas.items()
        if PUBLISHED_BY.get(office[:6], office[:6]) == code
    ]
    midnight, evening = issued.replace(hour=0), issued.hour == 17

    def series(hours, areas):
        return {"timeDefines": [(midnight + timedelta(hours=hour)).isoformat() for hour in hours], "areas": areas}

    def part(*all_series):
        return {"publishingOffice": "気象庁", "reportDatetime": issued.isoformat(), "timeSeries": all_series}

    def temps(station):
        high = maximum_of(station[:5])
        return [str(degrees) for degrees in (high, high, -2, high + 1)][2 * evening :]

    days = [issued.hour, 24] if issued.hour == 5 else [issued.hour, 24, 48]
    periods = range(issued.hour + 1, 48, 6)
    week = [24 * (day + (issued.hour != 5)) for day in range(7)]
    week_areas = dict.fromkeys(_week_area(office, area) for office, area, _ in rows)
    weathers = [
        {
            "area": _named(area),
            "weatherCodes": ["101", "202", "100"][: len(days)],
            "weathers": [weather_of(area[:6]), "くもり　一時　雨", "晴れ"][: len(days)],
        }
        for _, area, _ in rows
    ]
    rain = [{"area": _named(area), "pops": [str(hour % 24 // 6 * 10) for hour in periods]} for _, area, _ in rows]
    stations = [{"area": _named(station), "temps": temps(station)} for *_, each in rows for station in each]
    weekly = [
        {"area": {"code": area, "name": name}, "weatherCodes": ["201"] * 7, "pops": ["", *["40"] * 6]}
        for area, name, _ in week_areas
    ]
    weekly_temps = [
        {"area": _named(station), "tempsMin": ["", *["0"] * 6], "tempsMax": ["", *[str(maximum_of(station[:5]))] * 6]}
        for *_, station in week_areas
    ]
    return [
        part(series(days, weathers), series(periods, rain), series([9, 0, 24, 33][2 * evening :], stations)),
        part(series(week, weekly), series(week, weekly_temps)),
    ]


class JmaSite:
    """Serves on `server`, and points RESEARCH_AGENT_JMA_URL at it. The forecast is today's 11:00 issue."""

    def __init__(self, server, monkeypatch):
        self.server, self.routes = server, server.routes
        monkeypatch.setenv("RESEARCH_AGENT_JMA_URL", server.url)
        self.routes.update(tables())
        self.routes["/bosai/flood/data/r8/flood_xml.json"] = []
        self.issue(datetime.now(JST).replace(hour=11, minute=0, second=0, microsecond=0))
        for office in OFFICES:
            self.warn(office[:6])

    def issue(self, issued):
        for code, name, _ in map(_fields, OFFICES):
            if code not in PUBLISHED_BY:
                self.routes[f"/bosai/forecast/data/forecast/{code}.json"] = forecast(code, issued)
                self.routes[f"/bosai/forecast/data/overview_forecast/{code}.json"] = {
                    "publishingOffice": "気象庁",
                    "reportDatetime": issued.isoformat(),
                    "targetArea": name,
                    "headlineText": "",
                    "text": OVERVIEW,
                }

    def warn(self, office, *products):
        """Each product is a report of its own: {municipality code: {warning code: status}}."""
        areas = next(areas for entry, areas in OFFICES.items() if entry.startswith(office))
        towns = [town[:7] for _, towns in areas.values() for town in towns]

        def kinds(statuses):
            listed = [{"code": code, "status": status} for code, status in statuses.items()]
            return listed or [{"status": "発表警報・注意報はなし"}]

        self.routes[f"/bosai/warning/data/r8/{office}.json"] = [
            {"warning": {"class20Items": [{"areaCode": town, "kinds": kinds(product.get(town, {}))} for town in towns]}}
            for product in products or [{}]
        ]

    def remove(self, part_of_path):
        for path in [path for path in self.routes if part_of_path in path]:
            del self.routes[path]
