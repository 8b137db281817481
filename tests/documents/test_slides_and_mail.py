import base64
from email.message import EmailMessage

import openpyxl
import pptx
import pytest
from pdfs import page, pdf
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm
from zips import saved

from research_agent.documents.readers.extract import extract
from research_agent.documents.readers.lines import Row, read_lines
from research_agent.documents.search.passages import split_passages
from research_agent.errors import ToolError

BOX = (Cm(1), Cm(8), Cm(10), Cm(5))


def deck(*titles):
    presentation = pptx.Presentation()
    for title in titles:
        presentation.slides.add_slide(presentation.slide_layouts[5]).shapes.title.text = title
    return presentation


def rows(document):
    return [line.labelled for line in read_lines(document.text) if isinstance(line, Row)]


def test_hidden_slides_are_left_out_and_the_others_keep_their_numbers():
    presentation = deck("旧案", "新案")
    presentation.slides[0].element.set("show", "0")
    presentation.slides[1].shapes.add_group_shape().shapes.add_textbox(*BOX).text_frame.text = "工費は9億円"
    presentation.slides[1].shapes.add_textbox(Cm(90), *BOX[1:]).text_frame.text = "枠の外"
    presentation.slides[1].notes_slide.notes_text_frame.text = "税込み"
    document = extract(saved(presentation), "a.pptx")
    [passage] = split_passages(document)
    assert (passage.place, passage.heading, passage.text) == ("slide 2", "新案", "工費は9億円\n税込み")
    assert document.notes == ("Hidden slides were not read: 1.",)


def test_struck_and_raised_text_on_a_slide():
    presentation = deck("検査")
    paragraph = presentation.slides[0].shapes.add_textbox(*BOX).text_frame.paragraphs[0]
    for text, name, value in ("20", "strike", "sngStrike"), ("10", "b", "1"), ("5", "baseline", "30000"):
        run = paragraph.add_run()
        run.text = text
        run.font._element.set(name, value)
    assert extract(saved(presentation), "a.pptx").text.endswith("\n10^5")


def test_the_tables_and_charts_of_a_slide():
    presentation = deck("運賃")
    table = presentation.slides[0].shapes.add_table(3, 3, *BOX).table
    for n, text in enumerate(["便", "席", "運賃", "朝", "一等", "3000", "", "二等", "1800"]):
        table.cell(*divmod(n, 3)).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    figures = CategoryChartData(number_format="0.0%")
    figures.categories = ["春"]
    figures.add_series("乗船率", [0.625])
    presentation.slides[0].shapes.add_chart(XL_CHART_TYPE.PIE, *BOX, figures)
    assert rows(extract(saved(presentation), "a.pptx"))[1:] == ["便: 朝 | 席: 二等 | 運賃: 1800", "春 | 乗船率: 62.5%"]


def mail():
    message = EmailMessage()
    message["From"], message["Subject"] = "組合 <office@example.com>", "欠航のお知らせ"
    message["Date"] = "Fri, 9 Feb 2024 08:30:00 +0900"
    message.set_content("明日の便は欠航します。")
    return message


def test_a_mail_has_its_subject_sender_and_date():
    document = extract(mail().as_bytes(), "a.eml")
    assert (
        document.text
        == "# 欠航のお知らせ\nFrom: 組合 <office@example.com>\nDate: 2024-02-09 08:30\n明日の便は欠航します。"
    )
    assert (document.title, document.published) == ("欠航のお知らせ", "2024-02-09")


@pytest.mark.parametrize(
    ("charset", "codec"), [("ISO-2022-JP", "iso2022_jp"), ("Shift_JIS", "cp932"), ("UTF-8", "utf_8")]
)
def test_japanese_mail_encodings(charset, codec):
    subject = base64.b64encode("欠航".encode(codec)).decode()
    head = f"Subject: =?{charset}?B?{subject}?=\r\nContent-Type: text/plain; charset={charset}\r\n\r\n"
    assert extract((head + "明日は休みです。\r\n").encode(codec), "a.eml").text == "# 欠航\n明日は休みです。"


def test_of_two_forms_of_a_message_the_one_that_shows_struck_text_is_read():
    message = mail()
    message.add_alternative("<p><s>明日</s>今日の便は欠航します。</p>", subtype="html")
    assert extract(message.as_bytes(), "http://127.0.0.1/1", "message/rfc822").text.endswith(
        "30\n今日の便は欠航します。"
    )


def test_attachments_are_read_or_named():
    workbook = openpyxl.Workbook()
    workbook.active.append(["払い戻しは窓口で"])
    message = mail()
    for name, content in ("表.xlsx", saved(workbook)), ("図.pdf", pdf(page("航路"))), ("写真.7z", b"7z\xbc\xaf.."):
        message.add_attachment(content, "application", "octet-stream", filename=name)
    document = extract(message.as_bytes(), "a.eml")
    places = [passage.place for passage in split_passages(document)]
    assert places == ["", "attachment 表.xlsx, sheet Sheet", "attachment 図.pdf, p. 1"]
    assert document.notes[0].startswith("写真.7z was not read")


def test_a_mail_of_endless_parts_is_refused():
    with pytest.raises(ToolError, match="200 parts"):
        extract(b"Subject: a\n" + b"Content-Type: message/rfc822\n\n" * 5000, "a.eml")


@pytest.mark.parametrize(
    ("options", "body", "text"),
    [
        ("; DelSp=Yes", "運賃は18 \n00円です。\n-- \n組合", "運賃は1800円です。\n--\n組合"),
        ("", "> It costs \n> 18 euros.\n> \n> Bye", "> It costs 18 euros.\n>\n> Bye"),
    ],
)
def test_lines_that_the_mailer_wrapped_are_joined(options, body, text):
    head = f"Subject: a\nContent-Type: text/plain; charset=utf-8; format=flowed{options}\n\n"
    assert extract((head + body).encode(), "a.eml").text == f"# a\n{text}"


def test_a_charts_figures_keep_their_outer_category():
    presentation = deck("客数")
    figures = CategoryChartData()
    for year in map(figures.add_category, ("去年", "今年")):
        year.add_sub_category("夏")
        year.add_sub_category("冬")
    figures.add_series("人", [1, 2, 3, 4])
    presentation.slides[0].shapes.add_chart(XL_CHART_TYPE.LINE, *BOX, figures)
    assert rows(extract(saved(presentation), "a.pptx"))[1:] == ["去年 冬 | 人: 2", "今年 夏 | 人: 3", "今年 冬 | 人: 4"]
