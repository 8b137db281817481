import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.text.cells import amount_of, escape_formula, unescape_formula


@pytest.mark.parametrize("cell", ["007", "0.4-", "10^6", "3〜5", "2024/4", "1.2.3", "500円(税込)", "百万", ""])
def test_what_is_not_one_amount_has_no_value(cell):
    assert amount_of(cell) is None


@pytest.mark.parametrize(
    ("cell", "saved"),
    [("=1+1", "'=1+1"), ("＠a", "'＠a"), ("-1+2", "'-1+2"), ("-1,200.5%", "-1,200.5%"), ("a=b", "a=b")],
)
def test_only_what_a_spreadsheet_would_run_is_escaped(cell, saved):
    assert escape_formula(cell) == saved


@given(st.text("'=+-@1a\n"))
def test_an_escaped_cell_comes_back_as_it_was(cell):
    assert unescape_formula(escape_formula(cell)) == cell
