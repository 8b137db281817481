"""`--tools langchain:NAME`: the tools that langchain-community's `load_tools` knows."""

import difflib
import importlib.util
import os
import re
import sys
import warnings
from typing import Any

from pydantic import ValidationError

from research_agent.errors import SetupError, ToolError
from research_agent.i18n import tr
from research_agent.settings import Settings
from research_agent.tools.base import Effect, Tool
from research_agent.tools.outside.adapter import explain, from_langchain, hiding
from research_agent.tools.outside.in_run import complete_in_run
from research_agent.tools.outside.stdout import diverted

# Each sends a query to one fixed service and changes nothing. All that is not listed needs approval: the shell,
# HTTP to any address, local files, messages, cloud functions, paid generation, and tools that take a URL.
_LOOK_UPS = (
    *("arxiv", "bing-search", "dataforseo-api-search", "dataforseo-api-search-json", "ddg-search", "golden-query"),
    *("google-books", "google-finance", "google-jobs", "google-scholar", "google-serper", "google-trends"),
    *("google-serper-results-json", "merriam-webster", "metaphor-search", "openweathermap-api", "pubmed"),
    *("reddit_search", "searchapi", "searchapi-results-json", "searx-search", "searx-search-results-json"),
    *("llm-math", "sleep", "stackexchange", "wikipedia", "wolfram-alpha"),
)
# `serpapi` swaps sys.stdout while it works, so it must run alone.
_EFFECTS = dict.fromkeys(_LOOK_UPS, Effect.READ) | {"serpapi": Effect.ACT, "human": Effect.ACT}

_CALLS_A_MODEL = ("llm-math", "open-meteo-api", "news-api", "tmdb-api", "podcast-api", "memorize")
# Arguments for which LangChain reads no variable.
_ARGUMENTS = {
    "graphql": {"graphql_endpoint": "GRAPHQL_ENDPOINT"},
    "news-api": {"news_api_key": "NEWS_API_KEY"},
    "tmdb-api": {"tmdb_bearer_token": "TMDB_BEARER_TOKEN"},
    "podcast-api": {"listen_api_key": "LISTEN_API_KEY"},
    "awslambda": {
        "function_name": "AWSLAMBDA_FUNCTION_NAME",
        "awslambda_tool_name": "AWSLAMBDA_TOOL_NAME",
        "awslambda_tool_description": "AWSLAMBDA_TOOL_DESCRIPTION",
    },
}
_SECRET_VARIABLE = re.compile(r"_(KEY|TOKEN|SECRET|PASSWORD|APPID)$")


def load_named(name: str, settings: Settings) -> list[Tool]:
    redact = hiding(settings.redact, [value for key, value in os.environ.items() if _SECRET_VARIABLE.search(key)])
    with diverted(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with warnings.catch_warnings(record=True):  # LangChain turns its own warnings back on as it is imported
            from langchain_community.agent_toolkits.load_tools import get_all_tool_names, load_tools

        name = _known(name, [*get_all_tool_names(), "requests_all"])
        arguments = _arguments(name, settings)
        try:
            if name in _CALLS_A_MODEL:
                from research_agent.models.langchain import JournalledChatModel

                arguments["llm"] = JournalledChatModel(complete=complete_in_run)
            loaded = load_tools([name], allow_dangerous_tools=True, **arguments)
        except Exception as error:
            raise _lacking(name, error, explain(error, redact)) from None
    # Each call of the shell warns that it has no safeguards; approval is ours.
    warnings.filterwarnings("ignore", module=r"langchain_community\.")
    effect = _EFFECTS.get(name, Effect.SEND)
    private = effect is not Effect.READ and name != "serpapi"
    return [from_langchain(tool, effect, redact, private=private) for tool in loaded]


def _known(name: str, names: list[str]) -> str:
    spellings = {each.lower().replace("_", "-"): each for each in names}
    if (known := spellings.get(name.strip().lower().replace("_", "-"))) is None:
        near = [tr("Did you mean {name!r}?", name=each) for each in difflib.get_close_matches(name, names, 1)]
        raise SetupError(
            " ".join([tr("LangChain has no tool {name!r}.", name=name), *near]),
            next_step=tr("Choose from {names}.", names=", ".join(sorted(names))),
        )
    return known


def _arguments(name: str, settings: Settings) -> dict[str, Any]:
    """`load_tools` hands each tool only those that it takes."""
    if name == "llm-math" and not importlib.util.find_spec("numexpr"):  # LangChain would say so only when called
        raise SetupError(
            tr("langchain:{name} needs the package {package}.", name=name, package="numexpr"),
            next_step=tr("Run `pip install numexpr`, or use --tools math."),
        )
    wanted = _ARGUMENTS.get(name, {})
    if missing := [variable for variable in wanted.values() if not os.environ.get(variable)]:
        raise _needs_variables(name, missing)
    arguments = {
        "serpapi_api_key": settings.serpapi_api_key,
        "serp_api_key": settings.serpapi_api_key,
        "searx_host": os.environ.get("SEARX_HOST") or settings.searxng_url,
        "input_func": _typed_answer,
    }
    return {key: value for key, value in arguments.items() if value} | {k: os.environ[v] for k, v in wanted.items()}


def _typed_answer() -> str:
    if not sys.stdin.isatty():
        raise ToolError(tr("there is no terminal, so nobody can answer."))
    return sys.stdin.readline().strip()


def _lacking(name: str, error: Exception, said: str) -> SetupError:
    if isinstance(error, ValidationError):  # its own text shows the input, keys included
        said = " ".join(each["msg"] for each in error.errors())
    if package := re.search(r"pip install (?:-U |--upgrade )?([\w.\[\]-]*[\w\]])", said):
        return SetupError(
            tr("langchain:{name} needs the package {package}.", name=name, package=package[1]),
            next_step=tr("Run `pip install {package}`.", package=package[1]),
        )
    if variable := re.search(r"`([A-Z][A-Z_]{4,})`", said):
        return _needs_variables(name, [variable[1]])
    return SetupError(
        tr("Cannot load langchain:{name}: {reason}", name=name, reason=said),
        next_step=tr("See LangChain's page on this tool."),
    )


def _needs_variables(name: str, variables: list[str]) -> SetupError:
    return SetupError(
        tr("langchain:{name} needs {variables}.", name=name, variables=", ".join(variables)),
        next_step=tr("Run `export {assignments}`.", assignments=" ".join(f"{variable}=..." for variable in variables)),
    )
