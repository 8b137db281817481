import pytest

from research_agent.text.plain import decode, language_of, printable, shorten, squash

TEXT = "北海道の名産品は、昆布とじゃがいもです。秋には鮭が川を上ります。"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "euc_jp", "utf-16"])
def test_a_file_reads_the_same_in_every_usual_encoding(encoding):
    assert decode(TEXT.encode(encoding)) == TEXT


def test_control_characters_are_dropped_and_layout_is_kept():
    assert printable("a\x1b[2J\u202eb\ud800\r\n\tc🍜") == "a[2Jb\n\tc🍜"


def test_width_case_and_spacing_do_not_count():
    assert squash("ＡＢ　c ｶﾄｳ") == squash("abCカトウ")


def test_shortened_text_fits_its_limit():
    assert [shorten("あいうえ", limit) for limit in (4, 3)] == ["あいうえ", "あい…"]


@pytest.mark.parametrize(
    "text",
    [
        *("東京", "ｶﾄｳ", "Tokyoの天気", "(4.5*2.1)^2.2は？", "Python asyncio 入門", "「おはよう」", TEXT),
        "Python asyncio gather vs wait の違い",
        "The Lord of the Ringsについて教えて",
        "https://example.org/what/is/the/weather.json を読んで",
    ],
)
def test_japanese(text):
    assert language_of(text) == "ja"


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "1+1",
            "hello",
            "What is 北海道 known for?",
            "Tell me about 東京スカイツリー",
            "Explain 千と千尋の神隠し",
        ),
        "What does 「おはようございます」 mean?",
        "Research salmon and save it to 結果.txt",
    ],
)
def test_english(text):
    assert language_of(text) == "en"


def in_euc(text):
    windows = {"①": b"\xad\xa1", "髙": b"\xfc\xe2", "㈱": b"\xad\xea"}
    return b"".join(windows.get(character) or character.encode("euc_jp") for character in text)


@pytest.mark.parametrize(
    ("encode", "name"), [(str.encode, "utf-8"), (lambda text: text.encode("cp932"), "Shift_JIS"), (in_euc, "EUC-JP")]
)
@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize("in_header", [True, False])
def test_japanese_is_read_whether_or_not_the_page_declares_it(encode, name, declared, in_header):
    label = name if declared else "unknown"
    page = ("" if in_header else f'<meta charset="{label}">') + "<p>①髙橋さんは㈱みなとで働いています。</p>"
    assert decode(encode(page), f"text/html; charset={label}" if in_header else "text/html") == page


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(TEXT, "iso-2022-jp"), (TEXT, "utf-16"), (TEXT, "utf-16-be"), ("Café crème", "latin1"), ("北京欢迎你", "gb2312")],
)
def test_a_page_in_another_encoding_is_read(text, encoding):
    page = f"<meta charset={encoding}><p>{text}</p>"
    assert decode(("\ufeff" * (encoding == "utf-16-be") + page).encode(encoding)) == page


def test_a_shift_jis_file_that_is_nearly_all_ascii_is_read():
    text = "name,city\n" + "item,札幌\n" * 3
    assert decode(text.encode("cp932")) == text
