import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.errors import ToolError
from research_agent.tools.math import calculate


@pytest.mark.parametrize(
    ("expression", "result"),
    {
        "(4.5*2.1)^2.2": "139.94261298333066",
        "2^3^2": "512",
        "-2^2": "-4",
        "（１２＋３）×４÷２＝": "30",
        "1,200 * 3": "3600",
        "max(1,200)": "200",
        "0.1 + 0.2": "0.3",
        "10⁴ + 2⁻¹": "10000.5",
        "3 x 4": "12",
        "2(3+4)": "14",
        "2√9 + math.log10(100)": "8",
        "round(2π, 2)": "6.28",
        "round(2.5) + round(1250, -2)": "1303",
        "5!": "120",
        "200 * 15%": "30",
        "15%4": "3",
        "2**64": "18446744073709551616",
    }.items(),
)
def test_arithmetic_as_people_write_it(expression, result):
    assert calculate(expression) == result


@pytest.mark.parametrize(
    "expression",
    [
        *("9**9**9**9", "pow(9, 9**9)", "9^3999*9^3999", "factorial(10**9)", "exp(1000)", "1e999", "round(5, -10**9)"),
        *("1<<10**10", "'a'*10**9", "[0]*10**9", "1/0", "sqrt(-1)", "(-8)^0.5", "True+1", "sqrt", "", "1\0", "1,2"),
        *("__import__('os')", "().__class__", "(lambda: 1)()", "[x for x in (1,)]", "f'{1}'", "open(0)", "x=1"),
        *("(" * 400 + "1" + ")" * 400, "-" * 999 + "1", "1+" * 9000, "pi squared"),
    ],
    ids=lambda expression: ascii(expression[:20]),
)
def test_anything_else_is_refused(expression):
    with pytest.raises(ToolError):
        calculate(expression)


@given(st.lists(st.sampled_from([*"0919.+-*/^%!(),√e", "**", "round(", "pow(", "factorial("])).map("".join))
def test_any_expression_gives_a_number_or_a_refusal(expression):
    try:
        result = calculate(expression)
    except ToolError as error:
        result = None
        assert "alculate" in str(error)
    assert result is None or result.lstrip("-")[0].isdigit()
