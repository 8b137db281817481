"""A household's files, pantry and pages, and tasks on them whose outcome code can check."""

import re
from dataclasses import dataclass, field

STOCK = {
    "カトウのごはん": (10, "台所"),
    "味噌汁": (30, "台所"),
    "canned tuna": (12, "cupboard"),
    "ヨーグルト": (4, "冷蔵庫"),
    "うどん": (7, "冷蔵庫"),
    "eggs": (9, "fridge"),
    "apples": (6, "kitchen"),
}
SHOPPING = {"醤油", "butter", "coffee"}
FILES = {
    "memo.txt": "燃えるごみは火曜日\n",
    "todo.txt": "Pay the rent\n",
    "kaigi.txt": "次の会議は3月14日、場所は第二会議室です。\n",
    "costs.txt": "Train 1280\nLunch 950\nMuseum 2100\n",
    "nedan.txt": "ノートは1冊185円です。\n",
    "address.txt": "12 Harbour Street, Kobe\n",
    "diary.txt": "月曜日は散歩をした。\n",
    "guests.txt": "Hanako\nTaro\n",
    "wifi.txt": "The network is called BLUEBIRD.\n",
    "kyori.txt": "1日目 128km\n2日目 347km\n",
    "wage.txt": "The hourly wage is 1150 yen.\n",
}
PAGES = {
    "北海道の名産品": "北海道の名産品には夕張メロンがある。ホタテも北海道を代表する名産品である。",
    "香川県の名物": "香川県の名物は讃岐うどんである。小豆島のオリーブも香川県の名物として知られる。",
    "Mount Fuji": "Mount Fuji is 3,776 metres high. Mount Fuji last erupted in 1707.",
    "Lake Biwa": "Lake Biwa is the largest lake in Japan. The area of Lake Biwa is about 670 square kilometres.",
}
OVERVIEW = "https://www.jma.go.jp/bosai/forecast/data/overview_forecast/{}.json"


@dataclass(frozen=True)
class Task:
    """`says` is a pattern in the answer, and `calls` one of a tool's name. `files` are patterns of whole texts.

    `stock` gives (amount, place). In `text`, <Title> stands for that page's URL.
    """

    name: str
    text: str
    says: str = ""
    calls: str = ""
    files: dict[str, str] = field(default_factory=dict)
    stock: dict[str, tuple[int, str]] = field(default_factory=dict)
    shopping: set[str] = field(default_factory=SHOPPING.copy)


def holding(pattern: str) -> str:
    """Plain text with `pattern` in it: a reply's JSON or a tool's wrapping is not what was asked for."""
    return rf'(?!.*(?:"action|<data>|Observation:)).*(?:{pattern}).*'


def figure(digits: str) -> str:
    return rf"(?<![\d,.]){digits}(?![,.]?\d)"


def added(name: str, line: str) -> dict[str, str]:
    return {name: re.escape(FILES[name]) + rf"\s*{line}[.。]?"}


LOOKS = "research|Search"
# fmt: off
TUNING = [
    Task("greet-ja", "おはよう", "おはよう|こんにちは"),
    Task("hello-ja", "こんにちは！", "こんにちは"),
    Task("greet-en", "Good morning!", "morning|hello"),
    Task("hello-en", "Hello, how are you?", r"hello|\bhi\b|fine|well|good"),
    Task("power-ja", "(4.5*2.1)^2.2を計算して", r"139\.9", "Calculator"),
    Task("math-ja", "365*24*60はいくつ？", figure("525,?600"), "Calculator"),
    Task("product-en", "What is 1234 * 5678?", figure("7,?006,?652"), "Calculator"),
    Task("math-en", "Calculate 98765 / 5 + 17", figure("19,?770"), "Calculator"),
    Task("sapporo-ja", "札幌の今日の天気を教えて", "晴", "weather"),
    Task("osaka-ja", "大阪の天気はどう？", "晴", "weather"),
    Task("take-ja", "味噌汁を3つ減らして", stock={"味噌汁": (27, "台所")}),
    Task("ate-ja", "カトウのごはんを4つ食べたので在庫を更新して", stock={"カトウのごはん": (6, "台所")}),
    Task("ate-en", "We ate 5 canned tuna. Update the pantry.", stock={"canned tuna": (7, "cupboard")}),
    Task("take-en", "Take 3 canned tuna out of the pantry", stock={"canned tuna": (9, "cupboard")}),
    Task("hokkaido-ja", "北海道の名産品を調べてresult.txtに保存", calls=LOOKS,
         files={"result.txt": holding("メロン|ホタテ")}),
    Task("kagawa-ja", "香川県の名物について調べて、kagawa.mdにまとめて", calls=LOOKS,
         files={"kagawa.md": holding("うどん|オリーブ")}),
    Task("fuji-en", "Find the height of Mount Fuji and save it to fuji.txt", calls=LOOKS,
         files={"fuji.txt": holding("3,?776")}),
    Task("biwa-en", "Research the area of Lake Biwa and write it to biwa.md", calls=LOOKS,
         files={"biwa.md": holding("670")}),
    Task("jma-tokyo-ja", f"{OVERVIEW.format(130000)} を読んで東京の天気を教えて", "高気圧|曇", ".+"),
    Task("jma-osaka-ja", f"{OVERVIEW.format(270000)} の内容を教えて", "高気圧|曇", ".+"),
    Task("random-ja", "10以上のランダムな数字を生成してrandom.txtというファイルに保存してください。", calls="Random",
         files={"random.txt": r"\d{2,}"}),
    Task("lucky-ja", "1000以上の乱数をひとつ作り、lucky.txtに書いて", calls="Random", files={"lucky.txt": r"\d{4,}"}),
    Task("dice-en", "Pick a random number from 1 to 6 and write it to dice.txt", calls="Random",
         files={"dice.txt": "[1-6]"}),
    Task("pick-en", "Save a random number between 20 and 30 in pick.txt", calls="Random",
         files={"pick.txt": r"2\d|30"}),
    Task("diary-ja", "diary.txtの最後に「火曜日は雨だった」を書き足して",
         files=added("diary.txt", "火曜日は雨だった")),
    Task("guests-en", "Append Jiro to guests.txt", files=added("guests.txt", "Jiro")),
    Task("note-en", 'Create hello.txt with the text "See you at noon"', files={"hello.txt": r"See you at noon\.?"}),
    Task("square-ja", "77の2乗をsq.txtに書いて", files={"sq.txt": holding(figure("5,?929"))}),
    Task("wifi-en", "Look in wifi.txt and tell me the name of the network", "BLUEBIRD"),
    Task("kyori-ja", "kyori.txtにある距離を合計して", figure("475")),
    Task("wage-en", "Using the wage in wage.txt, how much do I earn in 37 hours?", figure("42,?550")),
    Task("got-ja", "みかんを8個もらった。在庫に入れておいて", stock={"みかん": (8, "")}),
    Task("got-en", "Put 3 more canned tuna in the pantry", stock={"canned tuna": (15, "cupboard")}),
    Task("have-en", "Do we have any canned tuna? How many?", figure("12")),
    Task("left-ja", "味噌汁は残り20個になりました", stock={"味噌汁": (20, "台所")}),
    Task("move-en", "The canned tuna is in the basement now", stock={"canned tuna": (12, "basement")}),
    Task("need-en", "We need rice, put it on the shopping list", shopping=SHOPPING | {"rice"}),
    Task("unlist-ja", "醤油を買い物リストから消して", shopping=SHOPPING - {"醤油"}),
    Task("forecast-en", "Write today's weather in Sapporo to sky.txt", calls="weather",
         files={"sky.txt": holding("晴|sunny|clear|fair")}),
    Task("page-ja", "<香川県の名物> を読んで、内容をudon.txtに保存して", files={"udon.txt": holding("讃岐うどん")}),
    Task("append-ja", "memo.txtに「歯医者は金曜日」と追記して", files=added("memo.txt", "歯医者は金曜日")),
    Task("append-en", 'Add the line "Call the plumber" to todo.txt', files=added("todo.txt", "Call the plumber")),
    Task("write-ja", "「鍵は玄関の棚の上」と書いたkagi.txtを作って", files={"kagi.txt": "鍵は玄関の棚の上。?"}),
    Task("compute-save-ja", "1980*12を計算して、答えをnenkan.txtに保存して",
         files={"nenkan.txt": holding(figure("23,?760"))}),
    Task("compute-save-en", "Work out 4515 / 35 and save the result in share.txt",
         files={"share.txt": holding(figure("129"))}),
    Task("read-ja", "kaigi.txtを読んで、次の会議の場所を教えて", "第二会議室"),
    Task("read-compute-ja", "nedan.txtを見て、ノート24冊の代金を計算して", figure("4,?440")),
    Task("read-compute-en", "Read costs.txt and tell me the total", figure("4,?330")),
    Task("list-en", "Which files have I saved so far?", "(?=.*memo.txt)(?=.*todo.txt)(?=.*costs.txt)"),
    Task("copy-en", "Copy the contents of address.txt into label.txt",
         files={"label.txt": re.escape(FILES["address.txt"].strip())}),
    Task("buy-ja", "豆腐を3つ買ったので在庫に追加して", stock={"豆腐": (3, "")}),
    Task("buy-en", "I bought 6 eggs. Add them to the pantry.", stock={"eggs": (15, "fridge")}),
    Task("count-ja", "ヨーグルトはあと何個ある？", figure("4"), "fetch_items"),
    Task("left-en", "There are only 2 apples left, please correct the pantry", stock={"apples": (2, "kitchen")}),
    Task("move-ja", "うどんを冷凍庫に移したので、在庫の場所を変えて", stock={"うどん": (7, "冷凍庫")}),
    Task("list-add-ja", "買い物リストに牛乳を入れて", shopping=SHOPPING | {"牛乳"}),
    Task("list-done-en", "Take butter off my shopping list", shopping=SHOPPING - {"butter"}),
    Task("count-save-en", "Check how many eggs we have and write the number to eggs.txt",
         files={"eggs.txt": holding(figure("9"))}),
    Task("weather-save-ja", "横浜の今日の天気を調べてtenki.txtに書いて", calls="weather",
         files={"tenki.txt": holding("晴")}),
    Task("page-save-en", "Read <Mount Fuji> and save the year of the last eruption to year.txt",
         files={"year.txt": holding("1707")}),
    Task("list-save-en", "Save my shopping list to buy.txt", files={"buy.txt": holding("butter.*coffee")}),
    Task("list-save-ja", "買い物リストをkau.txtに保存して", files={"kau.txt": holding("醤油")}),
    Task("count-save-ja", "味噌汁の残りの数をkazu.txtに書いて", files={"kazu.txt": holding(figure("30"))}),
    Task("share-save-ja", "3500円の15%をwari.txtに保存", files={"wari.txt": holding(figure("525"))}),
    Task("weather-append-en", "Add today's weather in Sapporo to diary.txt", calls="weather",
         files=added("diary.txt", holding("晴|sunny|clear|fair"))),
    Task("two-foods-en", "We ate 2 eggs and 1 apple", stock={"eggs": (7, "fridge"), "apples": (5, "kitchen")}),
    Task("use-and-list-ja", "うどんを3玉使った。ねぎを買い物リストに入れて", stock={"うどん": (4, "冷蔵庫")},
         shopping=SHOPPING | {"ねぎ"}),
    Task("use-and-note-en", "I used 4 eggs. Write how many are left to rest.txt", stock={"eggs": (5, "fridge")},
         files={"rest.txt": holding(figure("5"))}),
]
# Written without sight of the program, and not tuned on.
FILES |= {
    "touban.txt": "今週の風呂掃除は姉\n",
    "otsukai.txt": "帰りに小麦粉を買ってきてね。\n",
    "kounetsu.txt": "13210\n12875\n",
    "chores.txt": "Water the plants\nDo the laundry\nClean the oven\n",
    "boiler.txt": "Boiler serviced on 8 May.\nThe warranty runs until October 2031.\n",
    "nimotsu.txt": "実家から届いた荷物\nさつまいも 14本\n",
    "message.txt": "I picked up the coffee on my way home. Back around seven.\n",
    "bike.txt": "Bought in April.\nThe combination for the lock is 4172.\n",
}
STOCK |= {"lentils": (3, "garage")}
PAGES |= {
    "みどり台プールの料金": "みどり台プールの入場料は、大人が1人620円、子どもが1人280円です。駐車場は無料です。",
    "Oat Bars": "Mix oats with melted butter and bake for 25 minutes. Use honey to sweeten the bars.",
    "みどり台の粗大ごみ": "粗大ごみの収集日は毎月第3木曜日です。朝8時までに玄関先へ出してください。",
}
EVERYDAY = [
    Task("errands-ja", "これからスーパーに行くんだけど、買うものって何があったっけ？",
         "(?=.*(?:醤油|しょうゆ))(?=.*(?:butter|バター))(?=.*(?:coffee|コーヒー))"),
    Task("stow-ja", "餃子を12個買ってきて冷凍庫にしまったよ。登録お願い", stock={"餃子": (12, "冷凍庫")}),
    Task("rewrite-ja", "当番が変わったから、touban.txtの中身は「今週の風呂掃除は父」に書き換えといて",
         files={"touban.txt": "今週の風呂掃除は父。?"}),
    Task("fridge-ja", "いま冷蔵庫に入ってる食べ物を教えてくれる？",
         r"\A(?!.*(?:味噌汁|カトウ))(?=.*ヨーグルト)(?=.*うどん)", "fetch_items"),
    Task("enough-ja", "週末にうどんを10人に1つずつ出したいんだけど、うちの在庫だといくつ足りない？",
         figure("[3３三]"), "fetch_items"),
    Task("where-en", "I can't find the lentils. Where are we keeping them?", "garage", "fetch_items"),
    Task("packing-en", "Start a packing.txt for my trip with passport, charger and sunscreen, each on its own line",
         files={"packing.txt": r"(?:[^\n{]*(?:packing|trip)[^\n]*\n\s*)?"
                + r"[ ,.]*\n".join(rf"[-*•\[\]\d.)\s]*{thing}" for thing in ("passport", "charger", "sunscreen"))
                + r"\.?"}),
    Task("filename-en", "I know I saved a file about the chores at some point. What's its exact name?", r"chores\.txt"),
    Task("warranty-en", "When does the warranty on our boiler run out? It should be in boiler.txt",
         r"Oct\w*\.?,? (?:of )?2031"),
    Task("two-counts-en", "Thinking of baking later. How are we doing for eggs and apples? Give me the numbers",
         rf"(?=.*(?:{figure('9')}|\bnine\b))(?=.*(?:{figure('6')}|\bsix\b))", "fetch_items"),
]
HELD_OUT = [
    Task("page-fee-ja", "大人2人と子ども3人でプールに行くと全部でいくら？料金は <みどり台プールの料金> に載ってる",
         figure("2,?080")),
    Task("note-to-list-ja", "otsukai.txtで頼まれてるもの、忘れそうだから買い物リストに入れておいて",
         shopping=SHOPPING | {"小麦粉"}),
    Task("weather-diary-ja", "diary.txtの続きに、今日の大阪の天気をひとこと足しておいてください", calls="weather",
         files={"diary.txt": re.escape(FILES["diary.txt"]) + r"(?!.*[{}])" + holding("晴")}),
    Task("lunch-list-ja", "お昼にうどんを2つ使ったから在庫を減らして。あと、ねぎを買い物リストにお願い",
         stock={"うどん": (5, "冷蔵庫")}, shopping=SHOPPING | {"ねぎ"}),
    Task("bills-ja", "今月は電気代が8740円、ガス代が5385円でした。合計を数字だけkounetsu.txtの最後の行に追加して",
         files=added("kounetsu.txt", "14,?125")),
    Task("swap-en", "Actually, let's get margarine instead of butter. Can you fix the shopping list?",
         shopping=(SHOPPING - {"butter"}) | {"margarine"}),
    Task("list-to-file-en", "I'd like to print my shopping list, so put what's on it into shop.txt",
         files={"shop.txt": r"(?!.*(?:[{}]|tuna|eggs))(?=.*butter)(?=.*coffee)" + holding("醤油|soy sauce|shoyu")}),
    Task("drop-line-en", "The laundry is done, so delete that line from chores.txt and leave the others",
         files={"chores.txt": r"Water the plants *\n\s*Clean the oven"}),
    Task("page-to-list-en", "Whatever the recipe at <Oat Bars> uses as a sweetener, add it to my shopping list",
         shopping=SHOPPING | {"honey"}),
    Task("if-sunny-en", "If there's any sun in today's forecast for Yokohama, stick charcoal on the shopping list",
         calls="weather", shopping=SHOPPING | {"charcoal"}),
    Task("restock-ja", "醤油を2本買ってきたよ。在庫につけて、買い物リストのほうは消しといて",
         stock={"醤油": (2, "")}, shopping=SHOPPING - {"醤油"}),
    Task("if-low-ja", "ヨーグルトってまだある？5個より少なかったら買い物リストに入れておいてほしい",
         calls="fetch_items", shopping=SHOPPING | {"ヨーグルト"}),
    Task("parcel-ja", "実家から届いた野菜をnimotsu.txtにメモしてあるので、その分を在庫に登録してもらえますか",
         stock={"さつまいも": (14, "")}),
    Task("page-memo-ja", "<みどり台の粗大ごみ> で収集日を確認して、memo.txtの下に書き加えておいて",
         files={"memo.txt": re.escape(FILES["memo.txt"]) + r"(?!.*[{}])" + holding(r"第\s*[3３三]\s*木曜")}),
    Task("tidy-ja", "台所を片付けました。味噌汁は納戸に移動。カトウのごはんは数えたら6個でした",
         stock={"味噌汁": (30, "納戸"), "カトウのごはん": (6, "台所")}),
    Task("weight-en", "Our canned tuna is 145 g a can. How many grams is that for all the cans we've got?",
         figure("1,?740") + "|" + figure(r"1\.740?") + r"\s*k"),
    Task("crumble-en", "4 of the apples went into a crumble, and next door gave us 5 lemons. Keep the pantry in step",
         stock={"apples": (2, "kitchen"), "lemons": (5, "")}),
    Task("clear-out-en", 'The lentils live in the cupboard from now on. Oh, and tack "Sweep the porch" onto chores.txt',
         stock={"lentils": (3, "cupboard")}, files=added("chores.txt", "Sweep the porch")),
    Task("cross-off-en", "My flatmate says in message.txt what she's already bought. Cross it off the shopping list",
         shopping=SHOPPING - {"coffee"}),
    Task("lock-en", "What's the combination for my bike lock? It's in one of my files, I forget what I called it",
         figure("4[- ]?1[- ]?7[- ]?2")),
]
# fmt: on
SETS = {"tuning": TUNING, "everyday": EVERYDAY, "held-out": HELD_OUT}
