"""Recomputing a figure that a writer worked out from the figures of a page."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence

from research_agent.citations.numbers import Figure, agree, comparable, rounds_to
from research_agent.citations.page import Unit
from research_agent.citations.terms import Term, normalised

# What a sum may use without a source: small counts, and the lengths of hours, days and years.
_CONSTANTS = {*range(13), 24, 52, 60, 365}
_EXPRESSION = re.compile(r"[\d.+\-*/() ]{3,300}")
_OPERAND = re.compile(r"\d+(?:\.\d+)?")
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", ",": None})
_MAX_INPUTS = 12


def miscalculated(
    terms: Sequence[Term], expressions: Sequence[str], quoted: Iterable[Unit], shown: Iterable[Unit]
) -> Term | None:
    """A figure of the claim that is neither in the `shown` sentences nor the result of a sum on their figures.

    Without `expressions`, the usual sums are tried on the `quoted` figures.
    """
    inputs = _figures(quoted)
    given = [*inputs, *_figures(shown)]
    sums = [found for text in expressions if (found := _sum(text, given))]
    stated = [(term, term.figure) for term in terms if term.figure and not _is_date(term.figure)]

    def results(figure: Figure) -> Iterable[float]:
        if not sums:
            return _usual_results(inputs[:_MAX_INPUTS])
        return [
            value
            for operands, value in sums
            if not any(_is_inflated(each, figure, given) for each in operands)
            and abs(value) <= _ceiling(operands, figure, given)
        ]

    computed = [term for term, figure in stated if any(_is_result(figure, value) for value in results(figure))]
    for term, figure in stated:
        if term not in computed and not figure.incidental and not any(agree(figure, each) for each in given):
            return term
    return stated[-1][0] if stated and sums and not computed else None


def _figures(units: Iterable[Unit]) -> list[Figure]:
    return [term.figure for unit in units for term in unit.terms if term.figure]


def _is_date(figure: Figure) -> bool:
    return figure.kind in ("year", "month")


def _sum(expression: str, given: Sequence[Figure]) -> tuple[list[float], float] | None:
    """Its operands and value. None unless it is arithmetic on `given` numbers, in whatever power of ten."""
    from simpleeval import InvalidExpression, simple_eval

    text = normalised(expression).translate(_SIGNS).partition("=")[0].strip()
    known = {_digits(value) for figure in given for value in (figure.value, figure.day)}
    operands = [float(operand) for operand in _OPERAND.findall(text)]
    if not _EXPRESSION.fullmatch(text) or "**" in text or len(operands) < 2:
        return None
    if not all(operand in _CONSTANTS or _digits(operand) in {"1", *known} for operand in operands):
        return None
    try:
        return (operands, float(simple_eval(text))) if any(_digits(each) in known for each in operands) else None
    except (InvalidExpression, SyntaxError, ArithmeticError, TypeError):
        return None


def _is_inflated(operand: float, result: Figure, given: Sequence[Figure]) -> bool:
    """Zeros may be added to a figure to convert it, but not where it has the unit of the `result` already."""
    if operand in _CONSTANTS or _digits(operand) == "1" or not result.units:
        return False
    meant = _meant_by(operand, given)
    return bool(meant) and all(figure.units == result.units and operand > 2 * abs(figure.value) for figure in meant)


def _ceiling(operands: Sequence[float], result: Figure, given: Sequence[Figure]) -> float:
    """A power of ten that no source gives may write out 万 or 億, but not enlarge figures in the unit of `result`."""
    values = {figure.value for figure in given}
    powers = [each for each in operands if each > 1 and _digits(each) == "1" and each not in values]
    if not powers or result.kind in ("", "%"):
        return math.inf
    sizes, times = [], 1.0
    for operand in (each for each in operands if each not in powers):
        meant = _meant_by(operand, given)
        if alike := [abs(figure.value) for figure in meant if figure.units == result.units]:
            sizes.append(max(alike))
        elif meant:
            return math.inf
        else:
            times *= max(operand, 1)
    return 2 * times * sum(sizes) if sizes else math.inf


def _meant_by(operand: float, given: Sequence[Figure]) -> list[Figure]:
    """The figures that `operand` may stand for, in whatever power of ten."""
    return [figure for figure in given if _digits(figure.value) == _digits(operand)]


def _digits(value: float) -> str:
    return f"{abs(value):.12e}".partition("e")[0].rstrip("0").rstrip(".")


def _usual_results(figures: Sequence[Figure]) -> Iterator[float]:
    for one, other in itertools.permutations(figures, 2):
        a, b = one.value, other.value
        if comparable(one, other):
            alike = [figure.value for figure in figures if comparable(one, figure)]
            yield from [a - b] if _is_date(one) else [a - b, a + b, sum(alike), sum(alike) / len(alike)]
            yield from [(a - b) / b, a / sum(alike)] if b and sum(alike) and not _is_date(one) else []
        if b and not _is_date(one) and not _is_date(other):
            yield from (a / b, a * b / (100 if "%" in (one.kind, other.kind) else 1))


def _is_result(figure: Figure, value: float) -> bool:
    """A share may be computed as 0.3 or as 30, and be written as 30% or 3割."""
    scales = (1 / figure.units[0][1], 100 / figure.units[0][1]) if figure.kind == "%" else (1,)
    return any(rounds_to(math.copysign(value * scale, figure.value), figure) for scale in scales)
