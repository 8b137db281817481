"""The `math` bundle: arithmetic, with no way to run code or to run long."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

from research_agent.errors import ToolError
from research_agent.tools.base import Effect, tool

MAX_EXPRESSION_CHARS = 1000
MAX_DIGITS = 4000
MAX_FACTORIAL = 1000
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**", "π": "pi"})
_NOTATIONS = (
    (r"(?<=[\d)]) *(?:x *(?=[\d(])|(?=pi\b|√))|(?<=\)) *(?=\()", "*"),  # 3 x 4, 2π, 2√3, (1+2)(3+4)
    (r"(?<![\w.])([\d.]+) *(?=\()", r"\1*"),  # 2(3+4)
    (r"√([\d.]+)", r"sqrt(\1)"),
    (r"√", "sqrt"),
    (r"(?<![\w.])(\d+)!(?!!)", r"factorial(\1)"),
    (r"(?<![\w.])([\d.]+)%(?! *[\w(.])", r"(\1/100)"),  # 15%, but not the remainder 15%4
)


class MathTools:
    @tool(Effect.READ, name="Calculator", calculates=True)
    def calculator(self, expression: str) -> str:
        """Do arithmetic (計算), such as (2+3)*4^2 or sqrt(2)."""
        return calculate(expression)


def calculate(expression: str) -> str:
    from simpleeval import InvalidExpression, SimpleEval

    if len(expression) > MAX_EXPRESSION_CHARS:
        raise ToolError(f"The expression is over {MAX_EXPRESSION_CHARS} characters. Calculate it in steps.")
    text = _as_python(expression)
    evaluator = SimpleEval(operators=_OPERATORS, functions=_FUNCTIONS, names={"pi": math.pi, "e": math.e})
    try:
        tree = ast.parse(text, mode="eval").body
        if not all(map(_is_arithmetic, ast.walk(tree))):
            raise ValueError("it holds more than numbers")
        return _shown(evaluator.eval(text, previously_parsed=tree))
    except (RecursionError, MemoryError):  # the parser's own limit on nesting is a MemoryError
        raise ToolError("The expression is nested too deeply. Calculate it in steps.") from None
    except (InvalidExpression, SyntaxError, ArithmeticError, ValueError, TypeError) as error:
        raise ToolError(f"Cannot calculate that: {error}. Use numbers, + - * / ^ ( ) and sqrt, log, sin.") from None


def _as_python(expression: str) -> str:
    # Before NFKC, which would turn 10⁴ into 104.
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"**(\g<0>)", expression)
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).replace("math.", "").strip(" =?\n`")
    if not re.search(r"\b(?:min|max|round|log|pow|gcd)\(", text):  # there, a comma parts arguments
        text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    for notation, python in _NOTATIONS:
        text = re.sub(notation, python, text)
    return text


def _is_arithmetic(node: ast.AST) -> bool:
    if isinstance(node, ast.Constant):
        return type(node.value) in (int, float)
    return isinstance(node, ast.BinOp | ast.UnaryOp | ast.Call | ast.Name | ast.Load) or type(node) in _OPERATORS


def _shown(value: object) -> str:
    if isinstance(value, int):
        return str(value)
    if not isinstance(value, float) or not math.isfinite(value):
        raise ValueError("the result is not a finite real number")
    # 0.1 + 0.2 is 0.3: where a short number agrees to 15 digits, the rest is binary noise.
    short = float(f"{value:.12g}")
    value = short if short == float(f"{value:.15g}") and abs(value) < 1e12 else value
    return str(int(value) if value.is_integer() and abs(value) < 1e15 else value)


def _multiply(left: float, right: float) -> float:
    product = left * right
    if isinstance(product, int) and product.bit_length() * math.log10(2) > MAX_DIGITS + 1:
        raise OverflowError(f"the result has over {MAX_DIGITS} digits")
    return product


def _power(base: float, exponent: float) -> Any:
    if abs(base) > 1 and exponent > MAX_DIGITS / math.log10(abs(base)):
        raise OverflowError(f"the result has over {MAX_DIGITS} digits")
    return base**exponent


def _factorial(number: int) -> int:
    if number > MAX_FACTORIAL:
        raise OverflowError(f"factorials end at {MAX_FACTORIAL}")
    return math.factorial(number)


def _round(number: float, digits: int = 0) -> float:
    """Halves go up (四捨五入), where Python's go to the even digit."""
    if abs(digits) > MAX_DIGITS:
        raise OverflowError(f"rounding ends at {MAX_DIGITS} digits")
    context = Context(prec=3 * MAX_DIGITS, rounding=ROUND_HALF_UP)
    rounded = context.quantize(Decimal(str(number)), Decimal(f"1e{-digits}"))
    return float(rounded) if digits > 0 else int(rounded)


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: _multiply,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in ("sqrt", "log", "log10", "log2", "exp", "floor", "ceil", "gcd")},
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan", "radians", "degrees")},
    **{"ln": math.log, "abs": abs, "min": min, "max": max, "round": _round, "pow": _power, "factorial": _factorial},
}
