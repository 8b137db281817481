"""Tools written in Python: the files of a --tools-dir, and the bundles of installed packages."""

import ast
import contextlib
import importlib
import inspect
import sys
import traceback
from collections.abc import Iterable, Iterator
from importlib.metadata import EntryPoint
from pathlib import Path
from types import ModuleType
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool

from research_agent.errors import SetupError
from research_agent.i18n import tr
from research_agent.locations import expanded
from research_agent.text.plain import decode
from research_agent.tools.base import Effect, Tool
from research_agent.tools.outside.adapter import Redact, explain, from_langchain
from research_agent.tools.outside.stdout import diverted

_EFFECTS = {"read": Effect.READ, "act": Effect.ACT, "send": Effect.SEND}
_NOT_TOOLS = ("_", ".", "test_", "conftest.", "setup.")


def load_folder(name: str, redact: Redact, closing: contextlib.ExitStack) -> list[Tool]:
    path = expanded(name)
    if not name.strip() or not (path.is_dir() or (path.is_file() and path.suffix == ".py")):
        raise SetupError(
            tr("There is no folder {name!r}.", name=name), next_step=tr("Give --tools-dir a folder of .py files.")
        )
    files = [path] if path.is_file() else [f for f in sorted(path.glob("*.py")) if not f.name.startswith(_NOT_TOOLS)]
    # Last on the path, so that a file can import its neighbours but cannot stand in for a library.
    folder = str((path.parent if path.is_file() else path).resolve())
    sys.path.append(folder)
    closing.callback(sys.path.remove, folder)
    tools: list[Tool] = []
    for file in files:
        with _blaming(str(file), redact):
            module = _execute(file)
            tools += _adapted(_offered_by(module), module, redact)
    if not tools:
        raise SetupError(
            tr("There are no tools in {name}.", name=name),
            next_step=tr("Add a .py file with a function that has type annotations and a docstring."),
        )
    return tools


def load_installed(entry: EntryPoint, redact: Redact) -> list[Tool]:
    """The entry point is a module, a list of tools, or a function that returns such a list."""
    with _blaming(tr("the bundle {name} ({module})", name=entry.name, module=entry.value), redact):
        target = entry.load()
        if isinstance(target, ModuleType):
            return _adapted(_offered_by(target), target, redact)
        return _adapted(target() if callable(target) else target, importlib.import_module(entry.module), redact)


@contextlib.contextmanager
def _blaming(where: str, redact: Redact) -> Iterator[None]:
    try:
        with diverted():
            yield
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == where]
        lines += [error.lineno] if isinstance(error, SyntaxError) and error.filename == where else []
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        place = tr("{file}, line {line}", file=where, line=lines[-1]) if lines else where
        raise SetupError(
            tr("Cannot load {place}: {reason}", place=place, reason=explain(error, redact)),
            next_step=tr("Install the package that provides {module} with pip.", module=missing)
            if missing
            else tr("Correct or remove it."),
        ) from error


def _execute(file: Path) -> ModuleType:
    module = ModuleType(f"_research_agent_tools_{file.stem}")
    module.__file__ = str(file.resolve())
    sys.modules[module.__name__] = module  # dataclasses and pydantic look their module up
    exec(compile(file.read_bytes(), str(file), "exec"), vars(module))
    return module


def _offered_by(module: ModuleType) -> list[Any]:
    """What `__all__` names, or else the public typed functions and LangChain tools that the module itself makes."""
    if hasattr(module, "__all__"):
        return [each for name in module.__all__ if _is_tool(each := getattr(module, name))]
    tree = ast.parse(decode(Path(module.__file__ or "").read_bytes()))
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    imported = {alias.asname or alias.name for node in imports for alias in node.names}
    public = [value for name, value in vars(module).items() if name not in {*imported, "main"} and name[0] != "_"]
    listed = [each for value in public if isinstance(value, list | tuple) for each in value]
    made = [each for each in (*public, *listed) if isinstance(each, BaseTool)]
    wrapped = [getattr(tool, part, None) for tool in made for part in ("func", "coroutine")]
    functions = [f for f in public if _is_function(f) and f.__module__ == module.__name__ and f not in wrapped]
    for function in functions:
        if not _is_typed(function):
            problem = tr("{name} is no tool, as it lacks type annotations.", name=function.__name__)
            print(f"{module.__file__}: {problem}", file=sys.stderr)
    return list({id(each): each for each in (*made, *filter(_is_typed, functions))}.values())


def _is_tool(value: Any) -> bool:
    return isinstance(value, BaseTool) or _is_function(value)


def _is_function(value: Any) -> bool:
    return callable(value) and not inspect.isclass(value) and inspect.isfunction(inspect.unwrap(value))


def _is_typed(function: Any) -> bool:
    signature = inspect.signature(function)
    annotations = [each.annotation for each in signature.parameters.values()] or [signature.return_annotation]
    return all(annotation is not signature.empty for annotation in annotations)


def _adapted(offered: Iterable[Any], module: ModuleType, redact: Redact) -> list[Tool]:
    declared = {name: str(effect).lower() for name, effect in getattr(module, "EFFECTS", {}).items()}
    tools = []
    for each in offered:
        try:
            tool = each if isinstance(each, BaseTool) else _as_langchain(each)
            if (effect := declared.pop(tool.name, "act")) not in _EFFECTS:
                raise ValueError(tr("its effect is {effect!r}, and not one of read, act, send", effect=effect))
            tools.append(from_langchain(tool, _EFFECTS[effect], redact, private=True))
        except Exception as error:
            name = getattr(each, "__name__", None) or each.name
            raise ValueError(tr("{name} cannot be a tool: {reason}", name=name, reason=error)) from error
    if declared:  # a misspelt name would leave a tool that sends without its approval
        raise ValueError(tr("EFFECTS names {names}, and there is no such tool", names=", ".join(declared)))
    return tools


def _as_langchain(function: Any) -> BaseTool:
    description = inspect.getdoc(function) or function.__name__.replace("_", " ")
    if inspect.iscoroutinefunction(function):
        return StructuredTool.from_function(coroutine=function, description=description)
    return StructuredTool.from_function(function, description=description)
