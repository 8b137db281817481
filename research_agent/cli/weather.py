"""`research-agent weather`."""

import click

from research_agent.cli.output import json_option, note, say, say_json


@click.command("weather")
@click.argument("place", nargs=-1, required=True, metavar="PLACE_OR_JMA_URL")
@click.option("--english", is_flag=True, help="Print the table in English.")
@json_option
def command(place: tuple[str, ...], english: bool, as_json: bool) -> None:
    """Show JMA's forecast and warnings for a place in Japan.

    PLACE is a prefecture, region, city, town or village, in kanji, kana or romaji: 札幌, 東京都府中市, Fuchu Tokyo.
    Needs no model and no key.
    """
    from research_agent.settings import load_settings
    from research_agent.weather.describe import describe
    from research_agent.weather.service import Weather
    from research_agent.web.fetch import Fetcher

    settings = load_settings()
    forecast = Weather(settings, Fetcher(settings)).forecast(" ".join(place))
    for problem in forecast.problems:
        note(problem)
    if as_json:
        say_json(forecast)
    else:
        say(describe(forecast, language="en" if english else "ja"))
