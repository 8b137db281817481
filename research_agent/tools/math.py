"""The `math` bundle: arithmetic, with no way to run code or to run long."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from research_agent.errors import ToolError
from research_agent.tools.base import Effect, Tool, tool
from research_agent.tools.kit import Kit

MAX_EXPRESSION_CHARS = 1000
MAX_DIGITS = 4000
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**", "π": "pi", "²": "**2", "³": "**3"})


def tools(kit: Kit) -> list[Tool]:
    @tool(Effect.READ, name="Calculator")
    def calculator(expression: str) -> str:
        """Do arithmetic (計算), such as (2+3)*4^2 or sqrt(2)."""
        return calculate(expression)

    return [calculator]


def calculate(expression: str) -> str:
    from simpleeval import InvalidExpression, SimpleEval

    if len(expression) > MAX_EXPRESSION_CHARS:
        raise ToolError(f"The expression is over {MAX_EXPRESSION_CHARS} characters. Calculate it in steps.")
    text = unicodedata.normalize("NFKC", expression.translate(_SIGNS)).translate(_SIGNS).strip(" =?\n`")
    text = re.sub(r"√([\d.]+)", r"sqrt(\1)", text.replace("math.", "")).replace("√", "sqrt")
    if not re.search(r"\b(?:min|max|round|log|pow|gcd)\(", text):  # there, a comma parts arguments
        text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    evaluator = SimpleEval(operators=_OPERATORS, functions=_FUNCTIONS, names={"pi": math.pi, "e": math.e})
    try:
        tree = ast.parse(text, mode="eval").body
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute | ast.JoinedStr) or isinstance(getattr(node, "value", 0), str | bytes):
                raise ValueError("it holds more than numbers")
        value = evaluator.eval(text, previously_parsed=tree)
        if not isinstance(value, int | float) or (isinstance(value, float) and not math.isfinite(value)):
            raise ValueError("the result is not a finite real number")
        return str(int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value)
    except (InvalidExpression, SyntaxError, ArithmeticError, ValueError, TypeError, RecursionError) as error:
        raise ToolError(f"Cannot calculate that: {error}. Use numbers, + - * / ^ ( ) and sqrt, log, sin.") from None


def _power(base: float, exponent: float) -> Any:
    if abs(base) > 1 and exponent * math.log10(abs(base)) > MAX_DIGITS:
        raise OverflowError(f"the result has over {MAX_DIGITS} digits")
    return base**exponent


def _factorial(number: int) -> int:
    if number > 1000:
        raise OverflowError("factorials end at 1000")
    return math.factorial(number)


def _round(number: float, digits: int = 0) -> float:
    return round(number, max(-MAX_DIGITS, min(digits, MAX_DIGITS)))


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FROM_MATH = [
    "sqrt",
    "log",
    "log10",
    "log2",
    "exp",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "floor",
    "ceil",
    "gcd",
]
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in _FROM_MATH},
    **{"ln": math.log, "abs": abs, "min": min, "max": max, "round": _round, "pow": _power, "factorial": _factorial},
}
