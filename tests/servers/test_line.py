"""The LINE bot, from a signed webhook to the Messaging API."""

import contextlib
import http.client
import re
import sys
import threading
from datetime import time
from types import SimpleNamespace
from wsgiref.simple_server import make_server

import pytest
import requests
from jma_site import JmaSite
from line_channel import ACCESS_TOKEN, FAMILY, OWNER, PARTNER, STRANGER, Channel, eventually, post, text_event
from loopback import Response
from scripted import action, answer
from stocked import EXAMPLE, amounts

from research_agent.app.runner import Runner
from research_agent.app.services import Services
from research_agent.servers.line.answers import MAX_STARTS
from research_agent.servers.line.bot import Bot
from research_agent.servers.line.events import Message
from research_agent.servers.line.mailbox import Mailbox
from research_agent.servers.line.serve import MAX_BODY_BYTES, bot_settings
from research_agent.servers.line.webhook import Webhook
from research_agent.threads import background

USE_MISO_SOUP = (action("fetch_items", query=["味噌汁"]), action("mark_as_used", id="zzz", new_amount=27))


@pytest.fixture
def line(new_server, monkeypatch):
    return Channel(new_server(allowed=False), monkeypatch)


@pytest.fixture
def start(line):
    """Starts the bot in this process, which is quicker than the command."""
    with contextlib.ExitStack() as stack:

        def start(**options):
            settings, log = bot_settings({}), []
            bot = Bot(Runner(Services(settings)), Mailbox(settings.home), log.append)
            webhook = Webhook(settings.line_channel_secret, settings.line_users, bot.accept, log.append, **options)
            server = stack.enter_context(make_server("127.0.0.1", 0, webhook))
            background(server.serve_forever, 0.01)
            bot.start()
            stack.callback(server.shutdown)
            stack.callback(bot.stop)
            return SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}/callback", log=log, bot=bot)

        yield start


def serve(spawn):
    child = spawn("serve", "line", "--port", 0, text=True)
    return child, next(found[0] for text in child.stderr if (found := re.search(r"http://\S+/callback", text)))


def test_a_message_that_a_crash_interrupts_is_paid_for_and_counted_once(cli, spawn, model, line):
    cli("pantry", "import", EXAMPLE)
    crashed = threading.Event()
    model.will_reply(*USE_MISO_SOUP, lambda prompt: crashed.wait(60) and answer("減らしました。"))
    event = text_event("味噌汁を3つ減らして", "1")
    child, url = serve(spawn)

    assert post(url, event) == 200
    eventually(lambda: len(model.requests) == 3)
    assert "Another `serve line`" in cli("serve", "line", "--port", 0).err
    child.kill()
    child.wait()
    crashed.set()
    child, url = serve(spawn)
    assert post(url, event | {"deliveryContext": {"isRedelivery": True}}) == 200

    assert line.wait_for(1) == [
        ("token-1", ["減らしました。\n\n【在庫の変更】\n・いつもと違うみそ汁 (zzz, 押入れ): 30 → 27"])
    ]
    assert line.calls("reply")[0].headers["Authorization"] == f"Bearer {ACCESS_TOKEN}"
    assert (amounts(cli)["zzz"], len(model.requests)) == (27, 4)
    oversized = http.client.HTTPConnection(url.split("/")[2], timeout=30)
    oversized.request("POST", "/callback", headers={"Content-Length": str(MAX_BODY_BYTES + 1)})
    assert oversized.getresponse().status == 413
    child.terminate()
    assert child.wait() == 0


def test_a_chat_is_one_conversation_in_order_and_does_not_hold_up_another(start, model, line):
    released = threading.Event()
    model.will_reply(lambda prompt: answer("はい") if "別件" in prompt else released.wait(60) and answer("了解"))
    bot = start()

    post(bot.url, text_event("あとの話", "2", timestamp=2), text_event("さきの話", "1", timestamp=1))
    post(bot.url, text_event("別件", "3", user=PARTNER))
    line.wait_for(1)
    released.set()

    assert [token for token, _ in line.wait_for(3)] == ["token-3", "token-1", "token-2"]
    assert "さきの話" in model.prompts[-1] and "別件" not in model.prompts[-1]


def test_strangers_are_logged_and_an_allowed_group_is_answered_without_an_animation(start, model, line):
    bot = start()
    mentioning = text_event("🍎 @ぼっと こんにちは", "2", user=STRANGER, group=FAMILY)
    mentioning["message"]["mention"] = {"mentionees": [{"type": "user", "index": 3, "length": 4, "isSelf": True}]}

    assert post(bot.url, text_event("在庫は？", "1", user=STRANGER), mentioning) == 200
    line.wait_for(1)
    post(bot.url, text_event("こんばんは", "3"))

    assert [token for token, _ in line.wait_for(2)] == ["token-2", "token-3"]
    assert "🍎  こんにちは" in model.prompts[0] and STRANGER in bot.log[0]
    assert [call.json for call in line.calls("start")] == [{"chatId": OWNER, "loadingSeconds": 60}]


def test_odd_events_do_not_cost_their_neighbours(start, model, line):
    bare = {key: text_event("おはよう\ud83c", "bare")[key] for key in ("type", "source", "replyToken", "message")}
    odd = [
        *(None, 7, [], {}, {"type": "message"}, {"type": "brandNew", "source": {"type": "moon"}}),
        text_event("直しました", "a", type="messageEdited"),
        text_event("待機中", "b", mode="standby"),
        text_event("", "c", message={"type": "sticker", "text": "スタンプ"}),
        text_event(None, "d"),
        text_event("　", "e"),
        text_event("誰？", "f", source={"type": "moon", "userId": OWNER}),
    ]

    assert post(start().url, *odd, bare, bare, text_event("こんにちは", "last")) == 200

    assert [token for token, _ in line.wait_for(2)] == ["token-bare", "token-last"]
    assert len(model.requests) == 2


def test_only_a_signed_webhook_is_taken(start):
    url = start().url

    assert post(url) == 200
    assert post(url, text_event("こんにちは", "1"), secret="another") == 400
    assert {post(url, body=body) for body in (b"", b"\xff", b"[]", b'{"events": 1}', b"[" * 50_000)} == {400}
    assert (requests.get(url, timeout=30).status_code, post(url + "s")) == (405, 404)
    assert Mailbox(bot_settings({}).home).chats_to_answer() == []


def test_a_failure_is_brief_in_the_chat_and_still_lists_what_changed(cli, start, model, line):
    cli("pantry", "import", EXAMPLE)
    model.will_reply(*USE_MISO_SOUP, Response({"error": {"code": "invalid_api_key", "message": "No."}}, 401))
    bot = start()

    post(bot.url, text_event("味噌汁を3つ減らして", "1"))

    ((_, (text,)),) = line.wait_for(1)
    assert text.startswith("すみません") and text.endswith("30 → 27") and "OPENAI" not in text
    assert "OPENAI_API_KEY" in bot.log[0]


def test_a_message_that_keeps_ending_the_process_is_given_up(start, model, line):
    mailbox = Mailbox(bot_settings({}).home)
    mailbox.accept([Message("1", OWNER, True, "こんにちは", "token-1", 0)])
    for _ in range(MAX_STARTS):
        mailbox.start_next(OWNER)

    start()

    assert line.wait_for(1)[0][1][0].startswith("すみません") and not model.requests


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("帯広の明日の天気", "気象庁"),
        ("府中市の天気", "どこですか"),
        ("アトランティスの天気", "日本国内だけ"),
        ("北海道の名産品を調べて", "AIモデルが設定されていない"),
        ("味噌汁を3つ減らして", "見つかりません"),
        ("帯広の天気をa.txtに保存", "AIモデルが設定されていない"),
    ],
)
def test_without_a_model_it_gives_the_weather_and_never_searches(
    start, line, web, new_server, monkeypatch, text, expected
):
    JmaSite(new_server(allowed=False), monkeypatch)

    post(start().url, text_event(text, "1"))

    assert expected in line.wait_for(1)[0][1][0] and not web.queries


def test_the_terminals_settings_do_not_reach_a_chat_but_flags_do(line, tmp_path):
    config = 'tools = "files"\ntools_dir = "t"\nmcp = "m"\ndocs = "d"\nyes = true\nagent = "self-ask"'
    (tmp_path / "config.toml").write_text(config)

    plain, widened = bot_settings({"tools": None, "mcp": ()}), bot_settings({"tools": "pantry,math", "mcp": ("x",)})

    assert (plain.tools, plain.agent, plain.yes) == (("pantry", "weather"), "structured-chat", False)
    assert plain.tools_dir == plain.mcp == plain.docs == ()
    assert (widened.tools, widened.mcp, widened.tools_dir, widened.yes) == (("pantry", "math"), ("x",), (), False)


def test_a_missing_key_is_named(cli, line, monkeypatch):
    monkeypatch.delenv("LINE_CHANNEL_SECRET")

    outcome = cli("serve", "line")

    assert outcome.code == 2 and "LINE_CHANNEL_SECRET must be set" in outcome.err


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.delitem(sys.modules, "research_agent.servers.line.serve")
    monkeypatch.setitem(sys.modules, "waitress.server", None)

    outcome = cli("serve", "line")

    assert outcome.code == 2 and 'pip install ".[line]"' in outcome.err


def test_a_port_in_use_is_named(cli, line):
    outcome = cli("serve", "line", "--port", line.server.server_port)

    assert outcome.code == 2 and "another --port" in outcome.err


def say(bot, line, text, **fields):
    count = len(line.delivered)
    post(bot.url, text_event(text, str(count), **fields))
    return line.wait_for(count + 1)[-1][1][0]


def test_without_a_model_a_button_answers_which_and_the_history_says_who(cli, start, line):
    cli("pantry", "import", EXAMPLE)
    bot = start()

    say(bot, line, "ご飯を2つ食べた")
    assert [action["text"] for action in line.buttons()] == ["戸棚", "押入れ"]
    assert say(bot, line, "押入れ") == "・カトウのごはん（押入れ）: 20 → 18"
    eventually(lambda: cli("pantry", "history", "--json").json[0]["by"] == "おかあさん")

    assert "ありません" in say(bot, line, "取り消し", user=PARTNER)
    say(bot, line, "押入れ")
    assert amounts(cli)["yyy"] == 18
    say(bot, line, "取り消し")
    assert amounts(cli)["yyy"] == 20


def test_the_bare_place_completes_a_question_about_the_weather(start, line, new_server, monkeypatch):
    JmaSite(new_server(allowed=False), monkeypatch)
    bot = start()

    say(bot, line, "天気")

    assert "帯広" in say(bot, line, "帯広")


def test_a_shared_location_gets_its_weather_without_the_model(start, model, line, new_server, monkeypatch):
    JmaSite(new_server(allowed=False), monkeypatch)
    bot, place = start(), {"type": "location", "latitude": 42.9, "longitude": 143.2}

    assert "帯広" in say(bot, line, "", message=place | {"address": "日本、北海道帯広市西2条南12丁目"})
    assert "分かりませんでした" in say(bot, line, "", message=place)
    assert not model.requests


def test_a_group_can_be_answered_only_for_a_mention_or_a_button(start, line):
    bot = start(mention_only=True)
    mention = {"mentionees": [{"type": "user", "index": 0, "length": 4, "isSelf": True}]}

    post(bot.url, text_event("在庫", "unmentioned", group=FAMILY))
    say(bot, line, "", group=FAMILY, message={"type": "text", "text": "@ぼっと 期限", "mention": mention})
    pressed = {"data": line.buttons()[2]["data"]}

    assert "買い物リストは空" in say(bot, line, "", group=FAMILY, type="postback", postback=pressed)
    assert "在庫はありません" in say(bot, line, "在庫")
    assert [token for token, _ in line.delivered] == ["token-0", "token-1", "token-2"]


def test_the_bot_pushes_the_digest_when_its_time_has_come(start, line):
    start().bot.remind_daily(time(0, 0))

    assert [chat for chat, _ in line.wait_for(3)] == [OWNER, PARTNER, FAMILY]
