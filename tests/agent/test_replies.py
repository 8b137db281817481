"""Replies as models really send them. The expected readings are model-labelled."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_agent.agent.replies import Answer, Malformed, read_reply
from research_agent.tools.bundles import described

TOOLS = {tool.name: tool for tool in described("search", "web", "files", "random", "math", "pantry")}
AGAIN = None


def read(reply, tools=TOOLS):
    """An answer's text, a list of (tool, arguments), or AGAIN."""
    decision = read_reply(reply, tools)
    if isinstance(decision, Malformed):
        return AGAIN
    return decision.text if isinstance(decision, Answer) else [(call.tool, call.args) for call in decision]


def blob(name, given, **options):
    return json.dumps({"action": name, "action_input": given}, ensure_ascii=False, **options)


def fenced(text, language="json"):
    return f"```{language}\n{text}\n```"


def search(query="讃岐 うどん"):
    return [("Search", {"query": query})]


def write(text="一行目", **more):
    return [("write_file", {"file_path": "a.txt", "text": text, **more})]


def writing(raw_text):
    return '{"action": "write_file", "action_input": {"file_path": "a.txt", "text": ' + raw_text + "}}"


def dice(**more):
    return [("Random", {"min_number": 1, **more})]


SEARCH = blob("Search", {"query": "讃岐 うどん"})
OTHER = blob("Search", {"query": "伊勢 うどん"})
WRITE = writing('"一行目"')
DONE = blob("Final Answer", "できました。")
HERMES = '{"name": "Search", "arguments": {"query": "讃岐 うどん"}}'
REACT = "Action: Search\nAction Input: 讃岐 うどん"
BOTH = search() + search("伊勢 うどん")

WRAPPINGS = [
    "@",
    "\ufeff \n@\n",
    "@<|im_end|>",
    "`@`",
    "```@```",
    "```json @ ```",
    "```json\n@",
    "@\n```",
    "~~~json\n@\n~~~",
    "```JSON\r\n@\r\n```\r\n",
    "````json\n@\n````",
    "json\n@",
    "Action: @",
    "Action:\n@",
    "**Action:**\n```json\n@\n```",
    "Thought: まず確かめます。\nAction:\n```\n@\n```\nObservation:",
    "Question: うどんは？\nThought: I'll go on.\nAction:```json\n@```",
    "では始めます。@",
    "Sure, here's the call: @ Let me know.",
    "@ を実行します。",
    "@\n結果を見て {品名} を埋めます。",
    "@}",
    "[1] と [2] を見て {県: 名物} を作ります。\n@",
    "I use {action} and {tool} as names, and a lone { too.\n@",
    '形は {"県": "香川"} です。\n@',
    '形は {"県": 名前, "数": ...} です。\n@',
    '形は [{"name": "うどん"}] です。\n@',
    "集合 {'a', 'b'} と {\"c\"} を比べます。\n@",
    'The form is {"action": $TOOL_NAME, "action_input": $INPUT}.\n@',
    '{"action": "ツール名", "action_input": "入力"} の形で答えます。\n@',
    '```python\nprint({"a": 1})\nfor x in {1, 2}: pass\n```\n```json\n@\n```',
    '```json\n{"県": "香川"}\n```\nこの形にします。\n```json\n@\n```',
    "例えば海の幸から見ます。\n@",
    f"例:\n{fenced(OTHER)}\n本番です。\n@",
    f"I could send {OTHER} but it is no use.\n@",
    f"<think>{OTHER}</think>@",
    f"<thinking>\n{fenced(OTHER)}\nFinal Answer: no\n</thinking>\n@",
    '<think>{"action": "Search", "action_input": "</think>\n@',
    "<think>\n\n</think>\n\n@",
    f"{OTHER}\nいや、違う。</think>@",
    "Action: Search\nAction Input: 伊勢\nObservation: x\nFinal Answer: y\n</think>\n@",
    '下書き {"action": "Search", "action_input": {"query": \n</think>\n@',
    "<tool_call>\n@\n</tool_call>",
    "[@]",
    "@\n@",
    f"@\nObservation: 名物です。\n{OTHER}\n{DONE}",
    f"@\n<tool_response>x</tool_response>\n{OTHER}",
    f"@\n観察：名物です。\n{OTHER}",
    '@\nObservation: x\n{"action": "Final Answer", "action_input": "途中',
    f"@\nObservation: x\n<think>y</think>\n{OTHER}",
    "@\nFinal Answer: 作り話です。",
]


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_an_action_is_found_whatever_surrounds_it(wrapping):
    for action, expected in ((SEARCH, search()), (WRITE, write()), (DONE, "できました。")):
        assert read(wrapping.replace("@", action)) == expected


@pytest.mark.parametrize(
    "reply",
    [
        blob("Search", {"query": "讃岐 うどん"}, indent=2),
        json.dumps({"action_input": {"query": "讃岐 うどん"}, "action": "Search"}),
        SEARCH.replace('"', "'"),
        SEARCH.replace('"', "”"),
        SEARCH.replace('"', "＂"),
        SEARCH.replace("}", ",}"),
        SEARCH.replace("{", "{{").replace("}", "}}"),
        SEARCH.replace("{", "｛").replace("}", "｝").replace(": ", "：\u3000").replace(",", "、"),
        SEARCH.replace(",", "\n"),
        SEARCH.replace("_", "\\_"),
        "{‘action’: ‘Search’, ‘action_input’: {‘query’: ‘讃岐 うどん’}}",
        '{"action": "Search", "action_input": {"query": “讃岐 うどん”}}',
        '{"action": "Search", "action_input": {"query": 「讃岐 うどん」}}',
        '{action: "Search", action_input: {query: "讃岐 うどん"}}',
        '{ // it\'s "first"\n"action": "Search", /* } */ "action_input": {"query": "讃岐 うどん" # 語\n}}',
        '{"thought": "調べる", "Action": "Search", "Action Input": "讃岐 うどん"}',
        '{"action": "Search", "query": "讃岐 うどん"}',
        '{"tool": "Search", "tool_input": {"query": "讃岐 うどん"}}',
        '{"Search": {"query": "讃岐 うどん"}}',
        *(blob(name, "讃岐 うどん") for name in ("SEARCH", " search ", "functions.Search")),
        blob("Search", ["讃岐 うどん"]),
        blob("Search", '{"query": "讃岐 うどん"}'),
        blob("Search", "{'query': '讃岐 うどん'}"),
        blob("Search", {"q": "讃岐 うどん"}),
        blob("Search", {"input": {"query": "讃岐 うどん"}}),
        blob("Search", {"query": "讃岐 うどん", "num_results": 3}),
        HERMES,
        f"<tool_call>{HERMES}",
        f"[TOOL_CALLS] [{HERMES}]",
        f"<|python_tag|>{HERMES}",
        f'{{"tool_calls": [{{"id": "c1", "type": "function", "function": {HERMES}}}]}}',
        '{"name": "Search", "arguments": "{\\"query\\": \\"讃岐 うどん\\"}"}',
        '[TOOL_CALLS]Search[ARGS]{"query": "讃岐 うどん"}',
        '<|channel|>commentary to=functions.Search <|constrain|>json<|message|>{"query": "讃岐 うどん"}<|call|>',
        '<function=Search>{"query": "讃岐 うどん"}</function>',
        "<tool_call>\n<function=Search>\n<parameter=query>\n讃岐 うどん\n</parameter>\n</function>\n</tool_call>",
        '<invoke name="Search"><parameter name="query">讃岐 うどん</parameter></invoke>',
        REACT,
        REACT.replace("\n", "\r\n") + "\r\n",
        REACT.replace("\n", ", "),
        REACT + "\n結果を待ちます。",
        REACT + "\nObserv",
        REACT + "\nObservation: 名物。\nAction: Search\nAction Input: 伊勢",
        fenced(REACT, ""),
        f"Thought: 調べます。{REACT}",
        'A quick search will do. \n\nAction: Search \n\nAction Input: "讃岐 うどん" \n',
        "**Action:** `Search`\n**Action Input:** `讃岐 うどん`",
        "- Action: Search\n- Action Input: 讃岐 うどん",
        "アクション：Search\nアクション入力：讃岐 うどん",
        "Action:\nSearch\nAction Input:\n讃岐 うどん",
        'Action: Search\nAction Input: query="讃岐 うどん"',
        "action: Search\naction_input:\n  query: 讃岐 うどん",
        "Action: Search\nAction Input:\n" + fenced('{"query": "讃岐 うどん"}'),
        'Action: Search\n{"query": "讃岐 うどん"}',
        "Action 1: Search[讃岐 うどん]",
        'Action: Search("讃岐 うどん")',
        'Action: Search({"query": "讃岐 うどん"})',
        '[Search(query="讃岐 うどん")]',
        fenced('Search(query="讃岐 うどん")', "python"),
        f"まず {SEARCH} で調べます。",
    ],
)
def test_every_spelling_of_one_search(reply):
    assert read(reply) == search()


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (writing('"一\n\t二\n"'), write("一\n\t二\n")),
        (writing('"一\nObservation: 二\nFinal Answer: 三"'), write("一\nObservation: 二\nFinal Answer: 三")),
        (writing('"例\n```py\nx = {1: 2}\n```\n"'), write("例\n```py\nx = {1: 2}\n```\n")),
        (writing('"<think>a</think> b"'), write("<think>a</think> b")),
        (writing('"a,} // b /* c */ True None"'), write("a,} // b /* c */ True None")),
        (writing('"“生”，“冷”：｛１｝"'), write("“生”，“冷”：｛１｝")),
        (writing('"店は "山越", "谷川" です"'), write('店は "山越", "谷川" です')),
        (writing('"名は "山越""'), write('名は "山越"')),
        (writing('"{"a": "b"}"'), write('{"a": "b"}')),
        (writing("'it's Kagawa's'"), write("it's Kagawa's")),
        (writing(r"'it\'s'"), write("it's")),
        (writing("“店主は“生”と言う”"), write("店主は“生”と言う")),
        (writing(r'"\d+ と C:\Users"'), write(r"\d+ と C:\Users")),
        (writing(r'"\ud83c\udf5c \u3046"'), write("🍜 う")),
        (writing('"""一\n"二"です"""'), write('一\n"二"です')),
        (writing('""'), write("")),
        (writing("42"), write("42")),
        (writing('"一行目", "append": False'), write(append=False)),
        (writing('"一行目", "append": None'), write()),
        (writing('"一行目", "append": "true"'), write(append=True)),
        (WRITE[:-1] + ', "append": true}', write(append=True)),
        (blob("WriteFile", {"path": "a.txt", "content": "一行目"}), write()),
        (blob("write_file", {"file_path": "a.txt", "text": SEARCH}), write(SEARCH)),
        ('Action: write_file(file_path="a.txt", text="あ)い", append=True)', write("あ)い", append=True)),
        ('Action: write_file\nAction Input: file_path="a.txt", text="一行目"', write()),
        (blob("Random", 1), dice()),
        (blob("random", "1"), dice()),
        (blob("Random", {"min_number": "1", "max_number": None}), dice()),
        ("Action: Random(1, 6)", dice(max_number=6)),
        ("Action: Random\nAction Input: 1", dice()),
        ("Action: calculator\nAction Input: (5 + 3) * 2", [("Calculator", {"expression": "(5 + 3) * 2"})]),
        ("Action: Calculator((5+3)*2)", [("Calculator", {"expression": "(5+3)*2"})]),
        ('Action: Search\nAction Input: "讃岐" OR "伊勢"', search('"讃岐" OR "伊勢"')),
        (blob("fetch_items", "ごはん"), [("fetch_items", {"query": ["ごはん"]})]),
        (blob("list_directory", ""), [("list_directory", {})]),
        (f"[{SEARCH}, {OTHER},]", BOTH),
        (f"{SEARCH}{OTHER}", BOTH),
        (f"{SEARCH}, {OTHER}", BOTH),
        (f"まず:\n{fenced(SEARCH)}\n次に:\n{fenced(OTHER)}", BOTH),
        (f"1. {SEARCH}\n2. {OTHER}", BOTH),
        (f"<tool_call>{SEARCH}</tool_call>\n<tool_call>{OTHER}</tool_call>", BOTH),
        (f"{REACT}\nAction: Search\nAction Input: 伊勢 うどん", BOTH),
        (f"[{blob('Random', 1)}, {blob('Random', 1)}]", dice() * 2),
        (f"[{WRITE}, {DONE}]", write()),
    ],
)
def test_arguments_arrive_as_they_were_meant(reply, expected):
    assert read(reply) == expected


@pytest.mark.parametrize(
    "text",
    [
        "おはようございます！",
        "42",
        "1. 戸棚\n2. 押入れ\nどちらですか？",
        "[1] によると {a, b} は集合です。",
        "[香川](http://127.0.0.1/a) を見てください。",
        '設定は {"name": "うどん", "size": 2} です。',
        '{"県": "香川"}',
        '[{"name": "うどん"}, {"name": "そば"}]',
        '{"県": "香川"} がその形です。',
        "こう書きます。\n```python\nprint({'a': 1})\n```",
        "Search (the tool) found nothing.",
        "Rest today.\nFollow-up: see a doctor next week.",
        "Observation: the sky is blue.",
        "推論は <think> タグと </think> タグで囲まれます。",
        "Question: 香川の名物は？\nAnswer: うどん",
    ],
)
@pytest.mark.parametrize(
    "form", ["@", "Final Answer: @", "<think>はて</think>\n@", "Thought: ok\n**Final Answer:**\n@"]
)
def test_an_answer_is_kept_whole(form, text):
    assert read(form.replace("@", text)) == text
    assert read(fenced(blob("Final Answer", text))) == text


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        *((blob(name, "はい"), "はい") for name in ("final answer", "FINAL_ANSWER", "FinalAnswer", "Finish")),
        (blob("Final Answer", {"answer": "はい"}), "はい"),
        (blob("Final Answer", {"県": "香川"}), '{"県": "香川"}'),
        (blob("Final Answer", ["一", "二"]), '["一", "二"]'),
        (blob("Final Answer", 0), "0"),
        (blob("Final Answer", fenced(WRITE)), fenced(WRITE)),
        ('{"final_answer": "はい"}', "はい"),
        ("final answer：はい", "はい"),
        ("最終回答: はい", "はい"),
        ("## Final Answer\nはい", "はい"),
        ("Thought: I know it. Final Answer: はい", "はい"),
        (fenced("Final Answer: はい", ""), "はい"),
        (f"Final Answer: {DONE}", "できました。"),
        (f"Final Answer: {WRITE}", WRITE),
        (f"Final Answer: こう頼みます。\n{fenced(WRITE)}", f"こう頼みます。\n{fenced(WRITE)}"),
        (f"Thought: I could use {WRITE} but need not.\nFinal Answer: はい", "はい"),
        ("Action: None\nAction Input: None\nFinal Answer: はい", "はい"),
        ("Action: Final Answer\nAction Input: 一\n\n二", "一\n\n二"),
        ("Action: Finish[一 [1]\n二]", "一 [1]\n二"),
        ("Final Answer: はい\n\nQuestion: 次は？\nThought: はて", "はい"),
        ("Do I need to use a tool? No\nAI: Hello!", "Hello!"),
        ("So the final answer is: 高松", "高松"),
    ],
)
def test_every_spelling_of_an_answer(reply, expected):
    assert read(reply) == expected


@pytest.mark.parametrize(
    "reply",
    [
        *("", "{}", "[]", fenced(""), "Final Answer:", blob("Final Answer", " "), blob("Final Answer", None)),
        *("Thought: 調べよう。", "Action: Search", '{"thought": "はて"}', '{"query": "うどん"}'),
        f"<think>{SEARCH}</think>",
        f"<think>たぶん {SEARCH}",
        f"<think>で、{SEARCH}",
        f"{SEARCH}\n</think>",
        blob("google", "うどん"),
        blob("Search_web_now", "うどん"),
        "Action: send_mail\nAction Input: やあ",
        f"[{SEARCH}, {blob('send_mail', 'x')}]",
        '{"action": "Search"}',
        '{"action_input": {"query": "うどん"}}',
        *(blob("Search", given) for given in ("", None, {}, {"limit": 5}, {"language": "ja"}, ["一", "二"])),
        *(blob("Random", given) for given in ({}, {"max_number": 6}, "いくつか", {"min_number": 1, "upper": 6})),
        *(blob("write_file", given) for given in ("a.txt", {"file_path": "a.txt"}, {"text": "一"})),
        blob("write_file", '{"file_path": "a.txt", "text": "途中'),
        writing("null"),
        writing("..."),
        writing('"一", "mode": "a"'),
        writing('"一", "text": "二"'),
        writing('"一" + "二"'),
        writing('"幅は 5" です"'),
        writing(r'"C:\Users\new"'),
        fenced(WRITE[:-1]),
        fenced(WRITE[:-4]),
        f"保存するなら {WRITE} を送ります。",
        f"検索は {SEARCH} のように頼みます。",
        f"For example:\n{fenced(WRITE)}",
        f"Either {SEARCH} or {OTHER} would do.",
        f"{SEARCH}\nWait, that is wrong.\n{OTHER}",
        f"{SEARCH}\n{OTHER[:-9]}",
        f"{SEARCH}\n" + '{"act',
        'Final Answer: [{"県": "香川"}, {"県',
        "Final Answer: こうです。\n```python\nprint(",
        "\n".join(blob("Search", str(number)) for number in range(17)),
    ],
)
def test_the_model_is_asked_again_rather_than_guessed_at(reply):
    assert read(reply) is AGAIN


def test_a_correction_names_what_to_change():
    assert "Search" in read_reply(blob("google", "うどん"), TOOLS).hint
    assert "text" in read_reply(blob("write_file", {"file_path": "a.txt"}), TOOLS).hint


def test_a_follow_up_question_is_searched_for():
    reply = "Yes.\nFollow up: 香川の県都は？\nIntermediate answer: 丸亀\nSo the final answer is: 丸亀"
    assert read(reply, {"Search": TOOLS["Search"]}) == search("香川の県都は？")


def closed_forms(text):
    """Replies whose syntax shows where they end; plain text is cut off only by its `finish_reason`."""
    args = {"file_path": "a.txt", "text": text, "append": True}
    as_json, call = json.dumps(args, ensure_ascii=False), blob("write_file", args)
    return [
        call,
        fenced(blob("write_file", args, indent=1)),
        f"Thought: 書く。\nAction:\n{fenced(call)}",
        f"<think>{OTHER}</think>\n{call}",
        f"[{SEARCH}, {call}]",
        repr({"action": "write_file", "action_input": args}),
        blob("write_file", as_json),
        f'<tool_call>\n{{"name": "write_file", "arguments": {as_json}}}\n</tool_call>',
        f'{{"id": "1", "function": {{"name": "write_file", "arguments": {json.dumps(as_json)}}}}}',
        f"[TOOL_CALLS]write_file[ARGS]{as_json}",
        f"<function=write_file>{as_json}</function>",
        f"Action: write_file\nAction Input: {as_json}",
        f"Action: write_file\nAction Input:\n{fenced(as_json)}",
        f'Action: write_file(file_path="a.txt", text={json.dumps(text, ensure_ascii=False)}, append=True)',
        fenced(blob("Final Answer", text)),
    ]


def assert_never_half_read(reply):
    whole = read(reply)
    assert whole is not AGAIN, reply
    for end in range(4, len(reply)):  # "Act" could be an answer
        assert read(reply[:end]) in (AGAIN, whole), reply[:end]


@pytest.mark.parametrize(
    "text", ["一\n二", 'a "b", c\'s "}} d', f"例:\n{fenced(SEARCH)}\n終", "a</think>\nFinal Answer: b", "f(x)\n[1]\\"]
)
def test_a_reply_cut_off_anywhere_is_never_half_read(text):
    for reply in closed_forms(text):
        assert_never_half_read(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "Action: Finish[一 [1] 二]",
        'Action: Search\nAction Input: "it\'s 讃岐"',
        "Action: Search\nAction Input: ```\n讃岐\n```",
        "Action: Calculator((1+2)*3)",
        'Final Answer: [{"a": 1}, {"a": 2}]',
        blob("Random", {"min_number": 100, "max_number": 200}),
        writing('"店は "山越", "谷川" です"'),
        "<function=write_file><parameter=file_path>a</parameter><parameter=text>一二</parameter></function>",
    ],
)
def test_nor_is_one_in_a_looser_form(reply):
    assert_never_half_read(reply)


PIECES = [*"\"'{}[]():,\\\n`“”あ ", "```", "<think>", "</think>", "Action: ", "Action Input: ", "Final Answer: ", "//"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_written_exactly(text):
    for reply in closed_forms(text)[:-1]:
        assert read(reply)[-1:] == write(text, append=True), reply


@given(st.lists(st.sampled_from([*PIECES, "Search", SEARCH, '{"a":', "<function="]), max_size=20).map("".join))
def test_no_reply_raises(reply):
    assert read_reply(reply, TOOLS)
