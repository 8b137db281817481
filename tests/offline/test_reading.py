"""Tasks as people type them. The expected readings are model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.errors import SetupError
from research_agent.offline.forecast import ForecastRequest
from research_agent.offline.reading import read_request
from research_agent.settings import Settings

URL = "https://example.org/a/130000.json"


def read(text):
    """(topic, file, append), or None for a refusal."""
    try:
        understood = read_request(text, Settings())
    except SetupError:
        return None
    to = understood.destination
    return getattr(understood.wanted, "topic", understood.wanted), to.name if to else "", bool(to and to.append)


def rows(table):
    return [tuple(cell.strip() for cell in line.split("|")) for line in table.strip().splitlines()]


@pytest.mark.parametrize(
    ("text", "topic", "file"),
    rows(f"""
北海道の名産品を調べてresult.txtに保存 | 北海道の名産品 | result.txt
秋田の祭りについて調べて、akita.mdにまとめてください。 | 秋田の祭り | akita.md
鮭を調べて、その結果を result.txt に保存してください | 鮭 | result.txt
鮭について詳しく調査し、report.docxとして出力していただけますか？ | 鮭 | report.docx
鮭を調べてresult.txtというファイルに保存しておいて | 鮭 | result.txt
鮭を調べてresult.txtという名前で保存してほしいです | 鮭 | result.txt
鮭を調べてresult.txtに書いて | 鮭 | result.txt
鮭を調べてresult.txtへ書き出して | 鮭 | result.txt
鮭を調べてresult.txtに書き込んでください | 鮭 | result.txt
鮭を調べてresult.txtにまとめて保存 | 鮭 | result.txt
鮭を調べてresult.txtに保存する | 鮭 | result.txt
鮭を調べてresult.txtに保存お願いします | 鮭 | result.txt
鮭を調べてresult.txtに | 鮭 | result.txt
鮭を調べてresult.txtを作成して | 鮭 | result.txt
鮭を調べて result.txt | 鮭 | result.txt
鮭を調べて。保存先はsake.md | 鮭 | sake.md
鮭を調べて。ファイル名は鮭.txtで | 鮭 | 鮭.txt
鮭 旬 産地 → sake.txt | 鮭 旬 産地 | sake.txt
result.txtに鮭の旬を調べて保存して | 鮭の旬 | result.txt
鮭の旬をresult.txtにまとめて | 鮭の旬 | result.txt
函館の朝市をresult.txtに保存 | 函館の朝市 | result.txt
函館の朝市をresult.txtに書いて | 函館の朝市 | result.txt
result.txtに函館の朝市を書き出してください | 函館の朝市 | result.txt
result.txtに函館の朝市を保存 | 函館の朝市 | result.txt
鮭の旬をまとめたresult.txtを作って | 鮭の旬 | result.txt
鮭のレポートをresult.mdに作成して | 鮭 | result.md
鮭を調べて、レポートを作成してresult.mdに保存 | 鮭 | result.md
鮭の産地をリストアップしてresult.txtに保存 | 鮭の産地 | result.txt
鮭の産地を3つ挙げて | 鮭の産地 |
{URL} の内容をa.txtに書いて | | a.txt
Save the specialities of Hokkaido to f.md | the specialities of Hokkaido | f.md
Write about salmon in f.md | salmon | f.md
Put information about salmon in f.md | salmon | f.md
Save a summary of {URL} to a.txt | | a.txt
Look up salmon and save a short cited report as s.md | salmon | s.md
鮭を調べてｒｅｓｕｌｔ．ｔｘｔに保存 | 鮭 | result.txt
鮭を調べてRESULT.TXTに保存 | 鮭 | RESULT.TXT
鮭を調べて「鮭の メモ.txt」に保存 | 鮭 | 鮭の メモ.txt
鮭を調べて`out/sake.md`に保存 | 鮭 | out/sake.md
鮭を調べて./a-1_b.v2.txtに保存 | 鮭 | ./a-1_b.v2.txt
鮭を調べて資料/鮭.mdに保存 | 鮭 | 資料/鮭.md
鮭を調べてまとめ.txtに保存 | 鮭 | まとめ.txt
鮭を調べて結果.txtに保存 | 鮭 | 結果.txt
鮭を調べて、結果を北海道の魚.mdに保存 | 鮭 | 北海道の魚.md
鮭を調べて2024年の記録.txtに保存 | 鮭 | 2024年の記録.txt
鮭を調べて1.txtに保存 | 鮭 | 1.txt
鮭を調べて鮭report.txtに保存 | 鮭 | 鮭report.txt
うどんを調べてうどん2.txtに保存 | うどん | うどん2.txt
函館を調べて、はこだて.txtに保存 | 函館 | はこだて.txt
鮭を調べてresult(2).txtに保存 | 鮭 | result(2).txt
Node.jsについて調べてnode.mdに保存 | Node.js | node.md
鮭についてのレポートを書いてsake.mdに保存 | 鮭 | sake.md
{URL} を読んで要約をa.txtに保存 | | a.txt
Research Hokkaido's specialities and save them to result.txt | Hokkaido's specialities | result.txt
Please look up salmon, then write the results to out/salmon.md. | salmon | out/salmon.md
Could you find out about salmon and save it as "my notes.txt"? | salmon | my notes.txt
Research salmon. Save a summary in a file called s.txt, please. | salmon | s.txt
Write a report on salmon to salmon.docx | salmon | salmon.docx
What is sake? Save the answer to sake.txt | What is sake? | sake.txt
salmon migration -> s.md | salmon migration | s.md
Summarize {URL} into s.md | | s.md
鮭について教えて | 鮭 |
鮭のことが知りたいです | 鮭 |
鮭の旬を教えてもらえますか？ | 鮭の旬 |
鮭をネットで検索してください | 鮭 |
鮭について日本語でわかりやすく説明して | 鮭 |
鮭と鱒を比較して | 鮭と鱒を比較 |
乱数の歴史を調べて | 乱数の歴史 |
乱数について調べて | 乱数 |
Node.jsについて | Node.js |
robots.txtについて教えて | robots.txt |
package.jsonに依存を追加する方法を調べて | package.jsonに依存を追加する方法 |
「上を向いて歩こう」について調べて | 「上を向いて歩こう」 |
鮭料理を5つ調べて | 鮭料理 |
政宗はいつ生まれて、いつ死んだ？ | 政宗はいつ生まれて、いつ死んだ？ |
ほたてを調べて | ほたて |
すみません、鮭を調べてa.txtに保存して🙏 | 鮭 | a.txt
函館で人気の店を調べてa.txtに保存 | 函館で人気の店 | a.txt
火を使わずに作れる料理を調べてa.txtに保存 | 火を使わずに作れる料理 | a.txt
青森から函館までの船を調べてa.txtに保存 | 青森から函館までの船 | a.txt
年金のしくみを調べてa.txtに保存 | 年金のしくみ | a.txt
Research bread without yeast and save it to a.txt | bread without yeast | a.txt
{URL} を読んで東京の天気を教えて | 東京の天気 |
{URL}を要約して | |
{URL} の内容を教えて | |
{URL} | |
Read {URL} and summarize it | |
Tell me about the history of random numbers | the history of random numbers |
I'd like to know about Node.js | Node.js |
"""),
)
def test_plain_research_has_a_topic_and_perhaps_a_file(text, topic, file):
    assert read(text) == (topic, file, False)


@pytest.mark.parametrize(
    "text",
    """計算機の歴史|在庫管理の方法|半導体の在庫動向|北海道 名産品|香川県の名物は？|富士山はなぜ高いの？
|鮭はどこで獲れますか
|子育て|一戸建て 相場|おでん|駅から歩いて行ける温泉|安くて美味しい店|北海道において、最も多い魚|日本代表に選ばれた選手
|野菜の保存方法
|正倉院に保存されている宝物|C++20の新機能|日米2+2の成果|2024-2025年の積雪|英語で書かれた日本の小説
|検索エンジンの仕組み|世論調査
|Node.jsに追加された機能|Vue.jsでファイルを保存する方法|Amazon.comの歴史|robots.txtの書き方|README.mdとは
|おはよう日本の歴史
|賞味期限と消費期限の違い|1984|ランダムフォレストとは|日本で一番読まれている本|食品ロスを減らす方法
|四国に県はいくつある？|観光地として有名な町
|What is robots.txt?|How to write to config.json in Python|introduction to robots.txt|history of the calculator
|Hello Kitty
|Who wrote Genji?|How do you make a sword?|search engine history|random number generators|supply and use tables
|What is 北海道 known for?""".replace("\n", "").split("|"),
)
def test_a_topic_that_only_looks_like_a_command_is_kept_as_it_is(text):
    assert read(text) == (text, "", False)


@pytest.mark.parametrize(
    "text",
    """
おはよう
こんにちは、元気？
ありがとうございました！
お願いします
あなたは誰？
今日は何曜日？
1番
俳句を作って
俳句を作れ
俳句を作ってから鮭を調べて
俳句を作って鮭を調べて
鮭を調べてメールで送って
俳句を詠んでくれる？
少し待って
メモして
計算して
サイコロを振ってください
乱数を出して、計算もして
1から6の乱数
(4.5*2.1)^2.2は？
１２３×４５６
2の10乗はいくつ？
144の平方根を教えて
鮭を調べて俳句にして
鮭を調べて英語で教えて
鮭を調べて表にまとめて
鮭を100字以内で説明して
鮭を調べて保存して
notes.txtを要約して
notes.txtの内容を教えて
notes.txtに書いてあることを教えて
notes.txtに保存されている名前は？
notes.txtに保存した内容を見せて
notes.txtを参考にして鮭を調べて
notes.txtに基づいて俳句を作って
鮭を調べて。result.txtには保存しないで
鮭を調べて。result.txtに保存しないでください
雨ならkasa.txtに書いて
10以上のランダムな数字を生成してrandom.txtというファイルに保存してください。
俳句を作ってhaiku.txtに保存
俳句をhaiku.txtに書いて
a.txtに「こんにちは」と書いて
「こんにちは」をa.txtに保存
helloとa.txtに書いて
こんにちはとa.txtに保存
鮭とa.txtに保存
鮭をa.txtに書いて
秋の俳句をa.txtに保存
現在の時刻をa.txtに保存
私の名前をa.txtに書いて
1から10までの数字をa.txtに保存
Save "the end of it" to a.txt
Save good luck to a.txt
Write a poem about Hokkaido to a.txt
log.txtに追記して
鮭を調べてa.txtとb.mdに保存
鮭を調べて鮭.txtと魚.mdに保存
鮭をa.txtに、鱒をb.txtに保存して
notes.txtを読んでsummary.txtに要約して
メモ.txtを英訳して英語.txtに保存
鮭を調べてa.txtに保存し、英語に翻訳して
鮭を調べてa.txtに保存してから、乱数を生成
鮭を調べて箇条書きでa.txtに保存
挨拶する関数を書いてhello.jsに保存
Hello!
How are you?
Write a haiku
Tell me a joke
What is 12 * (3 + 4)?
What's 15% of 80?
Give me a random number
Research salmon and translate it into French
Explain salmon in 50 words
Summarize notes.txt
What is in notes.txt?
List the names in notes.txt
Translate the text in notes.txt
Research salmon but don't save to result.txt
If it will rain, write a note to rain.txt
Pick a random number over 10 and save it to random.txt
Write hello to a.txt
Create todo.md with three items
Read notes.txt and write a summary to summary.txt
Convert data.csv to data.json
Research salmon and save it to a.txt and b.md
鮭を調べてa.txtに保存して。上書きはしないで
鮭を調べて、上書きせずにa.txtに保存
鮭を調べてa.txtがなければ保存
鮭を調べて、なければa.txtに保存
鮭の旬もa.txtに書いておいて
鮭を調べてa.txtにも保存
鮭も調べてa.txtに保存
鮭を調べて旅の しおり.txtに保存
鮭を調べてデスクトップのa.txtに保存
鮭を調べて資料フォルダにa.txtで保存して
鮭を調べて大事な点だけメモ.txtに保存
鮭を調べて英語でa.txtに保存
鮭を調べて200字でa.txtに保存
鮭を調べてExcelにまとめて
鮭を調べてa.txtに保存して印刷して
鮭を調べて明日a.txtに保存
鮭を調べて、それと札幌の天気も教えて
鮭と塩をa.txtに保存
歯医者は火曜の10時とa.txtに書いて
鮭を調べてa.docxに追記
Research salmon and save it to my notes.txt
Research salmon and save it to a.txt on my desktop
Research salmon and save it to a.txt without overwriting
Research salmon and also save it to a.txt
Research salmon in French and save it to a.txt
Research salmon, translate it and save it to a.txt
Save eggs and milk to a.txt
牛乳の買い足しをa.txtに保存
上書きしないで鮭の旬を調べてa.txtに保存
今あるのを消さないで函館で有名な店を調べてa.txtに保存
書いてあることは残したまま鮭の旬を調べてa.txtに保存
ついでに鮭の旬を調べてa.txtに保存
夜になったら鮭の旬を調べてa.txtに保存
英語で鮭の旬を調べてa.txtに保存
あと、鮭の旬を調べてa.txtに保存
札幌の天気と鮭の旬を調べてa.txtに保存
Without overwriting anything, research salmon and save it to a.txt
Research salmon keeping the old text and save it to a.txt
Research salmon as well and save it to a.txt
Save Grandma's recipes to a.txt
函館の宿の予約番号をa.txtに書いて
冷蔵庫の中身をa.txtにまとめて
鮭と塩をa.txtにまとめて
鮭を調べて昨日のメモ.txtに保存
鮭の旬 夏休み 研究.txtに保存
ヘルプ
鮭を調べて../x.txtに保存
鮭を調べてsake.adocに保存
""".strip().splitlines(),
)
def test_what_is_not_understood_whole_is_refused(text):
    assert read(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "鮭を調べてlog.txtの末尾に追加して",
        "鮭を調べてlog.txtの最後に足して",
        "鮭を調べて、log.txtに追記してください",
        "Research 鮭 and append it to log.txt",
    ],
)
def test_an_append_that_is_asked_for_is_one(text):
    assert read(text) == ("鮭", "log.txt", True)


def test_a_task_of_several_lines():
    assert read("鮭について調べてください。\r\n\r\n結果は　sake.txt　に保存してください。\n") == (
        "鮭",
        "sake.txt",
        False,
    )


def test_a_refusal_says_what_was_understood_and_gives_the_command(cli, web):
    outcome = cli("run", "鮭の旬を調べてa.txtに保存して。上書きはしないで")

    assert (outcome.code, web.queries) == (2, [])
    assert "research-agent research '鮭の旬' -o a.txt" in outcome.err


@given(
    st.lists(st.sampled_from([*"をにてと「」\"'. \n/あ鮭1(", "調べて", "保存", "a.txt", "save ", "to ", URL])).map(
        "".join
    )
)
def test_any_text_is_read_or_refused_and_its_file_comes_from_it(text):
    _, file, _ = read(text) or ("", "", False)

    assert file in " ".join(text.split())


@pytest.mark.parametrize(
    "text",
    [
        *("納豆あと2日", "みそ残り少々", "ハム 期限 1/5", "ハム -1", "夕飯は外食", "明日ゴミの日", "お迎え5時", "了解"),
        *("ママ何時に帰る？", "今日の夕飯は？", "The ham has gone bad", "2 pears left"),
    ],
)
def test_a_remark_to_the_family_is_no_search(text):
    assert read(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "今日のニュース",
        "明日香村の遺跡",
        "来週公開の映画",
        "ずんだ 作り方",
        "ママレードの作り方",
        "富士山は何メートル",
        "foods that are rich in iron",
    ],
)
def test_a_topic_that_resembles_a_remark_is_searched_for(text):
    assert read(text) == (text, "", False)


def test_a_remark_is_searched_for_when_that_is_asked(cli):
    assert "research-agent research '今夜はカレー'" in cli("run", "今夜はカレー").err
    assert read("今夜はカレーについて調べて") == ("今夜はカレー", "", False)


@pytest.mark.parametrize("joint", ["のと", "ので", "から", "ついでに", "あと", "、", " "])
def test_a_report_of_a_deed_does_not_become_part_of_a_topic(joint):
    assert read(f"納豆2個食べた{joint}鮭の旬を調べて") is None


@pytest.mark.parametrize("topic", ["卵を2個使ったレシピ", "食べたあとの運動"])
def test_a_deed_may_describe_a_topic(topic):
    assert read(f"{topic}を調べて") == (topic, "", False)


@pytest.mark.parametrize(
    "text",
    [
        "札幌の天気は？納豆ある？",
        "札幌の天気と納豆ある？",
        "毎朝7時に札幌の天気を教えて",
        "Look up salmon and tell me the weather in Sapporo",
        "What's the weather in Sapporo? Also add ham to the list",
    ],
)
def test_a_forecast_does_not_hide_another_request(cli, web, text):
    assert cli("run", text).code == 2
    assert not web.queries


@pytest.mark.parametrize(
    "text", ["明日運動会がある。札幌の天気は？", "札幌の天気は？傘ある？", "Look up the weather in Sapporo and Osaka"]
)
def test_a_forecast_may_come_with_its_reason(text):
    assert isinstance(read(text)[0], ForecastRequest)
