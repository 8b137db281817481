import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.text.loose_json import CutOffError, NotJSONError, read_value, read_whole

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(VALUES, st.booleans(), st.sampled_from([None, 2]))
def test_valid_json_means_what_it_always_does(value, ensure_ascii, indent):
    assert read_whole(json.dumps(value, ensure_ascii=ensure_ascii, indent=indent)) == value


@given(VALUES)
def test_no_beginning_of_an_object_is_completed(value):
    text = json.dumps({"key": value})
    for end in range(len(text)):
        with pytest.raises(CutOffError):
            read_whole(text[:end])


@pytest.mark.parametrize(
    "text",
    [
        "{'a': [1, True,],}",
        "{a: [1 true]}",
        "｛“a”：[1，TRUE]｝",
        '{/* x */"a": [1, // y\n true]}',
        '{{"a": [1, true]}}',
    ],
)
def test_sloppy_syntax_is_forgiven(text):
    assert read_whole(text) == {"a": [1, True]}


@pytest.mark.parametrize(
    "text",
    ['{"a": NaN}', '{"a": 1e999}', '{"a": 1,000}', '{"a"}', '{"a": 1, "a": 2}', "[1] x", "[" * 9000, "{" * 9000],
    ids=lambda text: text[:20],
)
def test_what_has_no_sure_meaning_is_refused(text):
    with pytest.raises(NotJSONError):
        read_whole(text)


def test_a_value_is_read_out_of_longer_text():
    assert read_value('見て {"a": "}"} ね', 3) == ({"a": "}"}, 13)
