"""A search's sites and earliest date, in the terms that several engines share. They only steer: hits are not sifted."""

from datetime import date

from research_agent.types import SearchScope
from research_agent.web.search.hits import MAX_QUERY_CHARS

MAX_QUERY_WORDS = 50
_PERIODS = {"day": 1, "week": 7, "month": 30, "year": 365}


def with_site_operators(query: str, scope: SearchScope) -> str:
    """`query` with as many of Google's `site:` operators as engines take. The wanted sites go whole or not at all."""
    wanted = " OR ".join(f"site:{site}" for site in scope.sites)
    operators = [f"({wanted})" if len(scope.sites) > 1 else wanted, *(f"-site:{site}" for site in scope.excluded_sites)]
    for operator in filter(None, operators):
        longer = f"{query} {operator}"
        if len(longer) <= MAX_QUERY_CHARS and len(longer.split()) <= MAX_QUERY_WORDS:
            query = longer
    return query


def recent_period(scope: SearchScope, today: date) -> str | None:
    """The shortest of the last day, week, month and year that holds the whole scope."""
    if not scope.since:
        return None
    age = (today - date.fromisoformat(scope.since)).days
    return next((period for period, days in _PERIODS.items() if age < days), None)
