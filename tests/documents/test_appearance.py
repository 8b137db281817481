"""A page or note says what its reader sees, no more and no less."""

import json

import pytest

from research_agent.documents.readers.extract import extract
from research_agent.errors import ToolError

BEFORE = (
    "港の朝市は毎週日曜日に開かれ、とれたばかりの魚や近くの畑の野菜を求めて、町の内外から多くの人が集まってきます。"
)
AFTER = "天候によっては時間を変えることがありますので、遠くから来る方は前の日の夕方までに事務所へお問い合わせください。"


def page(body, head="", after=""):
    html = f"<html><head>{head}</head><body><nav><a href=/>ホーム</a></nav><article><p>{BEFORE}</p>{body}"
    return extract(f"{html}<p>{AFTER}</p></article>{after}".encode(), "http://127.0.0.1/a", "text/html")


def between(*parts, **more):
    return [line for line in page(*parts, **more).text.split("\n") if line not in (BEFORE, AFTER)]


@pytest.mark.parametrize(
    "old",
    [
        *("<del>{}</del>", "<s>{}</s>", '<span style="text-decoration: red line-through">{}</span>'),
        *('<span class="was">{}</span>', '<span class="gone">{}</span>', '<span class="d-none">{}</span>'),
        *("<span hidden>{}</span>", '<b style="font-size:0">{}</b>', '<i style="left:-9999px">{}</i>'),
    ],
)
def test_struck_and_hidden_text_is_left_out(old):
    style = "<style>.was{text-decoration:line-through} p,.gone{display:none} @media print{.now{display:none}}</style>"
    assert between(f'<p>参加費は{old.format("500円")}<span class="now">700円</span>です。</p>', style) == [
        "参加費は700円です。"
    ]


@pytest.mark.parametrize("old", ["~~500円~~", "~~500円。~~", "<del>500円</del>", "<!-- 500円 -->"])
def test_struck_text_in_markdown_is_left_out(old):
    assert extract(f"参加費は{old}700円。List<String>".encode(), "a.md").text == "参加費は700円。List<String>"


@pytest.mark.parametrize(
    "comments",
    [
        '<section id="comments"><p>{}</p></section>',
        '<ol class="commentList"><li><p>{}</p></li></ol>',
        "<div><h2>3件のコメント</h2><p>{}</p></div>",
    ],
)
def test_readers_comments_are_left_out_however_long(comments):
    assert between("", after=comments.format("朝市の売上は年に900億円もあるそうですよ。" * 40)) == []


def test_a_forum_is_its_comments():
    posts = "".join(f'<li class="comment"><p>{text}</p></li>' for text in (BEFORE, AFTER))
    assert (
        extract(f'<h1>朝市</h1><ul id="comments">{posts}</ul>'.encode(), "a.html").text == f"# 朝市\n{BEFORE}\n{AFTER}"
    )


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>6</sup>個", "10^6個"),
        ("10⁻³と1½と①100円", "10^-3と1 ½と① 100円"),
        ('420<a href="#n">3</a>件', "420^3件"),
        ('420<sup><a href="#n"><b>3</b></a></sup>件', "420^3件"),
        ('420<span style="vertical-align:super">3</span>件', "420^3件"),
        ("10<sup>–3</sup>と10<sup>－３</sup>", "10^–3と10^－３"),
        ("420<sup>1</sup>30件", "420^1 30件"),
        ('<style><!-- .c5{vertical-align:super} --></style>10<span class="c5">6</span>個', "10^6個"),
        ('50<font face="Symbol">m</font>gと5<span style="font-family:Symbol">&nbsp;m</span>g', "50μgと5 μg"),
        ("5m<sup>2</sup>のCO<sub>2</sub>", "5m²のCO2"),
        ("1<sup>3</sup>&frasl;<sub>4</sub>杯", "1 3⁄4杯"),
        ("<math><mn>1</mn><mfrac><mn>3</mn><mn>4</mn></mfrac></math>杯", "1 3/4杯"),
        ("<math><msup><mn>2</mn><mrow><mi>n</mi><mo>+</mo><mn>1</mn></mrow></msup></math>", "2^(n+1)"),
    ],
)
def test_numbers_stay_the_same_numbers(markup, text):
    assert between(f"<p>量は{markup}だった。</p>") == [f"量は{text}だった。"]


@pytest.mark.parametrize(
    "markup",
    [
        '<button aria-controls="a">{}</button><div id="a" hidden><p>{}</p></div>',
        "<details><summary>{}</summary><p>{}</p></details>",
        '<dl><dt>{}</dt><dd style="display:none">{}</dd></dl>',
        '<div class="faq"><p>{}</p><div style="display:none">{}</div></div>',
    ],
)
def test_what_a_click_unfolds_is_read(markup):
    pair = ["雨の日も開きますか", "はい、屋根のある場所で開きます。"]
    assert between(markup.format(*pair)) == pair


@pytest.mark.parametrize("markup", ["<aside><p>{}</p></aside>", '<div class="social-impact"><p>{}</p></div>'])
def test_a_note_among_the_paragraphs_is_read(markup):
    note = "生の貝は、必ず中までよく火を通してから食べてください。"
    assert between(markup.format(note)) == [note]


def test_numbers_and_ticks_of_a_list_are_read():
    items = "<ol start=3><li><p>受付</p><li><input type=checkbox checked>支払</ol>"
    assert between(items) == ["3. 受付", "4. ☑ 支払"]


def test_a_part_that_is_streamed_late_stands_in_its_place():
    late = '<div hidden id="S:1"><p>次回は5月4日です。</p></div><script>$RC("B:1","S:1")</script>'
    text = page('<!--$?--><template id="B:1"></template><p>お待ちください</p><!--/$-->', after=late).text
    assert text.split("\n") == [BEFORE, "次回は5月4日です。", AFTER]


@pytest.mark.parametrize(
    ("script", "data"),
    [
        ('<script type="application/ld+json">{}', {"articleBody": f"{BEFORE}\n{AFTER}"}),
        ('<script type="application/json">{}', {"post": {"content": {"rendered": f"<p>{BEFORE}</p><p>{AFTER}</p>"}}}),
        ("<script>window.__STATE__ = {};", {"body": [{"text": BEFORE}, AFTER], "comments": [{"body": AFTER * 5}]}),
    ],
)
def test_an_article_held_as_data_is_read(script, data):
    html = f"<html><body><div>Loading...</div>{script.format(json.dumps(data))}</script>"
    assert extract(html.encode(), "a.html").text == f"{BEFORE}\n{AFTER}"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("<h1>example.org</h1><p>Please confirm that you are a human before you go on.</p>", "robots"),
        ("<p>続けるには、ロボットではないことを確認してください。</p>", "robots"),
        ("<noscript>このサイトを見るには、JavaScriptを有効にしてください。</noscript><div id=app></div>", "JavaScript"),
    ],
)
def test_a_notice_in_place_of_the_page_is_no_page(body, reason):
    with pytest.raises(ToolError, match=reason):
        extract(f"<html><body>{body}".encode(), "a.html")


def test_an_article_about_such_notices_is_read():
    assert "Verify you are human" in page(f"<p>「Verify you are human」と出ます。{BEFORE * 12}</p>").text


@pytest.mark.parametrize(
    ("head", "body", "date"),
    [
        ('<meta property="article:published_time" content="2024-04-01T23:00:00+09:00">', "", "2024-04-01"),
        ('<script type="application/ld+json">{"@graph": [{"datePublished": "2024-04-01"}]}</script>', "", "2024-04-01"),
        ("", '<header><time datetime="2024-04-01">先日</time></header>', "2024-04-01"),
        ("", "<p>更新日：2025年1月9日　掲載日：令和６年４月１日</p>", "2024-04-01"),
        ("", "<p>Last updated: April 1, 2024</p>", "2024-04-01"),
        ("", "<p>© 2024</p><p>開催日：2024年4月1日</p>", None),
        ("", "<p>公開日 2024/4/1</p><p>公開日 2023/2/1</p>", None),
        ('<meta name="date" content="0001-01-01">', "", None),
    ],
)
def test_a_page_has_only_the_date_that_it_states(head, body, date):
    assert page(body, head).published == date


def test_markdown_has_the_date_of_its_front_matter():
    assert extract("---\ndate: 2024-04-01\n---\n朝市。".encode(), "a.md").published == "2024-04-01"


def test_a_list_keeps_its_letters():
    assert between('<ol type="a"><li>受付<li>支払</ol><ol type="I" start=4><li>解散</ol>') == [
        "a. 受付",
        "b. 支払",
        "IV. 解散",
    ]


@pytest.mark.parametrize(
    "heading", ['<h3><img src="a.png" alt="冬の朝市"></h3>', "<div role=heading aria-level=3>冬の朝市</div>"]
)
def test_a_heading_may_be_a_picture_or_a_role(heading):
    assert between(heading) == ["### 冬の朝市"]


def test_markdown_keeps_the_stars_of_a_product_and_its_footnotes():
    text = extract("箱は20*30*40で*約*5kg[^1]。\n\n[^1]: 氷を含む。".encode(), "a.md").text
    assert text == "箱は20*30*40で約5kg[^1]。\n[^1]: 氷を含む。"
