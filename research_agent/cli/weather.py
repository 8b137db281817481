"""`research-agent weather`."""

import click

from research_agent.cli.output import json_option, note, say, say_json


@click.command("weather")
@click.argument("place", nargs=-1, metavar="[PLACE_OR_JMA_URL]")
@click.option("--english", is_flag=True, help="Print the table in English.")
@json_option
def command(place: tuple[str, ...], english: bool, as_json: bool) -> None:
    """Show JMA's forecast and warnings for a place in Japan, or for home.

    PLACE is a prefecture, city, ward, district, well-known station or postcode, in kanji, kana or romaji: 札幌,
    東京都府中市, Fuchu Tokyo. Several places, a day and an hour may follow: 東京 大阪 明日の朝. Home is
    RESEARCH_AGENT_PLACE. Needs no model and no key.
    """
    from research_agent.offline.forecast import look_up_words
    from research_agent.settings import load_settings
    from research_agent.weather.describe import describe, describe_range
    from research_agent.weather.service import Weather
    from research_agent.web.fetch import Fetcher

    settings = load_settings()
    forecasts, when = look_up_words(" ".join(place) if place else None, Weather(settings, Fetcher(settings)))
    for problem in dict.fromkeys(problem for forecast in forecasts for problem in forecast.problems):
        note(problem)
    if not as_json:
        say("\n\n".join(describe(forecast, when, language="en" if english else "ja") for forecast in forecasts))
        return
    if outside := describe_range(forecasts[0], when, language="en" if english else "ja"):
        note(outside)
    say_json(forecasts if forecasts[1:] else forecasts[0])
