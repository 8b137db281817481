"""Tasks as people type them. The expected readings are model-labelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.task import read_task, same_file_name

URL = "https://example.org/a/130000.json"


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
鮭の旬をresult.txtに保存 | 鮭の旬 | result.txt
鮭の旬をresult.txtに書いて | 鮭の旬 | result.txt
result.txtに鮭の旬を書き出してください | 鮭の旬 | result.txt
result.txtに鮭の旬を保存 | 鮭の旬 | result.txt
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
鮭を調べて../x.txtに保存 | 鮭 | ../x.txt
鮭を調べて/tmp/x.txtに保存 | 鮭 | /tmp/x.txt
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
鮭を調べてsake.adocに保存 | 鮭 | sake.adoc
Node.jsについて調べてnode.mdに保存 | Node.js | node.md
鮭について調べて、特徴をまとめてsake.txtに保存 | 鮭 特徴 | sake.txt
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
    task = read_task(text)
    assert (task.topic, task.files_to_write, task.is_plain_research) == (topic, (file,) if file else (), True)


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
    task = read_task(text)
    assert (task.topic, task.files_to_write, task.is_plain_research) == (text, (), True)


@pytest.mark.parametrize(
    ("text", "files"),
    rows("""
おはよう |
こんにちは、元気？ |
ありがとうございました！ |
お願いします |
あなたは誰？ |
今日は何曜日？ |
1番 |
俳句を作って |
俳句を作れ |
俳句を作ってから鮭を調べて |
俳句を作って鮭を調べて |
鮭を調べてメールで送って |
俳句を詠んでくれる？ |
少し待って |
メモして |
計算して |
サイコロを振ってください |
乱数を出して、計算もして |
1から6の乱数 |
(4.5*2.1)^2.2は？ |
１２３×４５６ |
2の10乗はいくつ？ |
144の平方根を教えて |
ご飯を3つ減らして |
卵を2個使った |
味噌汁の在庫を教えて |
ご飯はあといくつ？ |
賞味期限が近いものは？ |
鮭を調べて俳句にして |
鮭を調べて英語で教えて |
鮭を調べて表にまとめて |
鮭を100字以内で説明して |
鮭を調べて保存して |
notes.txtを要約して |
notes.txtの内容を教えて |
notes.txtに書いてあることを教えて |
notes.txtに保存されている名前は？ |
notes.txtに保存した内容を見せて |
notes.txtを参考にして鮭を調べて |
notes.txtに基づいて俳句を作って |
鮭を調べて。result.txtには保存しないで |
鮭を調べて。result.txtに保存しないでください |
雨ならkasa.txtに書いて |
10以上のランダムな数字を生成してrandom.txtというファイルに保存してください。 | random.txt
俳句を作ってhaiku.txtに保存 | haiku.txt
俳句をhaiku.txtに書いて | haiku.txt
a.txtに「こんにちは」と書いて | a.txt
「こんにちは」をa.txtに保存 | a.txt
helloとa.txtに書いて | a.txt
こんにちはとa.txtに保存 | a.txt
鮭とa.txtに保存 | a.txt
鮭をa.txtに書いて | a.txt
秋の俳句をa.txtに保存 | a.txt
現在の時刻をa.txtに保存 | a.txt
私の名前をa.txtに書いて | a.txt
1から10までの数字をa.txtに保存 | a.txt
Save "the end of it" to a.txt | a.txt
Save good luck to a.txt | a.txt
Write a poem about Hokkaido to a.txt | a.txt
log.txtに追記して | log.txt
鮭を調べてlog.txtの末尾に追加して | log.txt
鮭を調べてa.txtとb.mdに保存 | a.txt b.md
鮭を調べて鮭.txtと魚.mdに保存 | 鮭.txt 魚.md
鮭をa.txtに、鱒をb.txtに保存して | a.txt b.txt
notes.txtを読んでsummary.txtに要約して | summary.txt
メモ.txtを英訳して英語.txtに保存 | 英語.txt
鮭を調べてa.txtに保存し、英語に翻訳して | a.txt
鮭を調べてa.txtに保存してから、乱数を生成 | a.txt
鮭を調べて箇条書きでa.txtに保存 | a.txt
挨拶する関数を書いてhello.jsに保存 | hello.js
Hello! |
How are you? |
Write a haiku |
Tell me a joke |
What is 12 * (3 + 4)? |
What's 15% of 80? |
Give me a random number |
How much rice do we have? |
I used two eggs |
Research salmon and translate it into French |
Explain salmon in 50 words |
Summarize notes.txt |
What is in notes.txt? |
List the names in notes.txt |
Translate the text in notes.txt |
Research salmon but don't save to result.txt |
If it will rain, write a note to rain.txt |
Pick a random number over 10 and save it to random.txt | random.txt
Write hello to a.txt | a.txt
Create todo.md with three items | todo.md
Read notes.txt and write a summary to summary.txt | summary.txt
Convert data.csv to data.json | data.json
Research salmon and append it to log.txt | log.txt
Research salmon and save it to a.txt and b.md | a.txt b.md
"""),
)
def test_anything_more_takes_a_model(text, files):
    task = read_task(text)
    assert (task.files_to_write, task.is_plain_research) == (tuple(files.split()), False)


def test_a_task_of_several_lines():
    task = read_task("鮭について調べてください。\r\n\r\n結果は　sake.txt　に保存してください。\n")
    assert (task.topic, task.files_to_write, task.is_plain_research) == ("鮭", ("sake.txt",), True)


def test_a_file_to_read_is_named_and_the_end_of_a_url_is_not():
    task = read_task(f"{URL} とnotes.txtを読んでa.mdに保存")
    assert (task.urls, task.files) == ((URL,), ("notes.txt", "a.md"))


def test_names_agree_whatever_their_folder_case_or_leading_words():
    assert same_file_name("outputs/Result.TXT", "ｒｅｓｕｌｔ.txt")
    assert same_file_name("北海道の魚.md", "魚.md")
    assert not same_file_name("myresult.txt", "result.txt")


@given(
    st.lists(st.sampled_from([*"をにてと「」\"'. \n/あ鮭1(", "調べて", "保存", "a.txt", "save ", "to ", URL])).map(
        "".join
    )
)
def test_any_text_is_read_and_its_files_come_from_it(text):
    task = read_task(text)
    assert set(task.files_to_write) <= set(task.files)
    assert all(name.split()[-1] in text for name in task.files)
