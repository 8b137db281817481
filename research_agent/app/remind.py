"""The day's digest: food near its date, the shopping list, and the weather at home."""

from dataclasses import dataclass
from datetime import date

from research_agent.app.services import Services
from research_agent.errors import ToolError
from research_agent.pantry.wording import bullets, need_line, pack_line, pick
from research_agent.types import Language
from research_agent.weather.describe import describe_for_phone
from research_agent.weather.when import When

NEAR_DAYS = 3


@dataclass(frozen=True)
class Digest:
    """`text` is all of it, for a person. `problems` say why a part is missing."""

    date: date
    expiring: list[str]
    shopping: list[str]
    weather: str | None
    problems: list[str]
    text: str


def digest_of(services: Services) -> Digest:
    """In Japanese, unless the language is set."""
    pantry, today = services.pantry(), services.settings.now().date()
    language: Language = "en" if services.settings.language == "en" else "ja"
    # What can still be eaten comes first, so that long-forgotten tins do not push it off the screen.
    items = sorted(pantry.expiring(NEAR_DAYS), key=lambda item: -min(pantry.days_left(item) or 0, 0))
    expiring = [pack_line(item, pantry, language) for item in items]
    shopping = [need_line(need, language) for need in pantry.shopping()]
    parts = [
        "\n".join([pick(language, *title), *bullets(lines, language)])
        for title, lines in ((("【期限】", "Use soon"), expiring), (("【買い物】", "To buy"), shopping))
        if lines
    ] or [pick(language, "期限の近いものも、買うものもありません。", "Nothing expires soon, and nothing is to buy.")]
    weather, problems = None, []
    if services.settings.place:
        try:
            weather = describe_for_phone(services.weather().forecast(), When(days=(today,)), language=language)
        except ToolError as error:
            problems.append(str(error))
        parts.append(weather or pick(language, "天気は取得できませんでした。", "The weather could not be fetched."))
    title = pick(language, f"{today.month}月{today.day}日のお知らせ", f"Digest for {today}")
    return Digest(today, expiring, shopping, weather, problems, "\n\n".join([title, *parts]))
