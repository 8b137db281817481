import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.text.files import find_file_names, same_file_name, spells_out


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("https://example.org/a.json とnotes.txtを読んでa.mdに保存", ["notes.txt", "a.md"]),
        ("結果を「旅の しおり.txt」に", ["旅の しおり.txt"]),
        ("鮭を調べて旅の記録.mdに保存", ["旅の記録.md"]),
        ("調べてｒｅｓｕｌｔ．ｔｘｔに", ["result.txt"]),
        ("What is Node.js, and who runs example.com?", []),
    ],
)
def test_names_are_spotted(text, names):
    assert find_file_names(text) == names


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("outputs/Result.TXT", "ｒｅｓｕｌｔ.txt", True),
        ("北海道の魚.md", "魚.md", True),
        ("my notes.txt", "notes.txt", True),
        ("myresult.txt", "result.txt", False),
    ],
)
def test_names_agree_whatever_their_folder_case_or_leading_words(one, other, same):
    assert same_file_name(one, other) == same


@pytest.mark.parametrize(
    "text", ["save it to old-notes.txt", "2025/notes.txtに", "notes.txt.bak", "http://a.test/notes.txt"]
)
def test_a_longer_name_does_not_spell_out_a_shorter_one(text):
    assert not spells_out(text, "notes.txt")


@given(st.lists(st.sampled_from([*"をにてで「」\"'. \n/あ鮭1(", "a.txt", ".md"])).map("".join))
def test_a_name_is_part_of_its_text(text):
    assert [name for name in find_file_names(text) if name not in text] == []
