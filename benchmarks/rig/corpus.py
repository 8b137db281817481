"""Made-up Japanese articles. The same number always gives the same text; none of it is fact."""

import random
import re

QUESTION = "北海道の名産品"
PARAGRAPH_CHARS = 280

_WORDS = {
    "food": "鮭 昆布 帆立 毛蟹 雲丹 鰊 牡蠣 柳葉魚 小豆 南瓜 玉葱 長芋 百合根 蕎麦 林檎 葡萄 蜂蜜 羊肉 鹿肉 牛乳 "
    "メロン チーズ バター アスパラガス じゃがいも とうもろこし ハスカップ トマト わかさぎ 行者にんにく",
    "dish": "甘露煮 燻製 粕漬け 味噌汁 炊き込みご飯 天ぷら 干物 佃煮 鍋物 饅頭 煎餅 羊羹 缶詰 グラタン コロッケ スープ",
    "who": "漁協 農協 商工会 観光協会 加工場 老舗旅館 高校生 青年部 料理人 仲買人 研究所 直売所 保存会 移住者",
    "when": "早春 雪解けの頃 初夏 お盆 秋口 晩秋 初雪の頃 年の瀬 正月 厳冬期 彼岸 連休",
    "where": "河口 岬 湖畔 丘陵 盆地 港町 峠 湿原 牧草地 旧街道 駅前 温泉街 離島 扇状地",
    "why": "寒暖差 潮の流れ 火山灰の土 湧き水 長い日照 乾いた海風 流氷 雪室 朝霧 輪作 品種改良 手作業の選別",
    "trait": "甘み 香り 歯ごたえ 色つや うま味 舌ざわり 日持ち 脂のり 酸味 後味",
    "trouble": "人手不足 燃料費 長雨 水温の上昇 鳥獣の害 輸送費 設備の老朽化 価格の下落",
}
_OPENINGS = (
    "{town}の{food}は、{why}が育てる北海道の名産品である。",
    "北海道{town}の名産品には、{food}を使った{dish}がある。",
    "{town}の{where}では、{when}に{food}の出荷が始まる。",
    "{who}が手がける{food}の{dish}は、{town}の土産として知られる。",
    "北海道の{where}にある{town}は、{food}の産地として栄えた。",
)
_SENTENCES = (
    "{year}年に{who}が{dish}の製法を記録にまとめた。",
    "{when}の{food}は{trait}がよく、{count}箱ほどが市場に並ぶ。",
    "{where}の{why}によって、{trait}が増すと{who}は説明する。",
    "近年は{trouble}が重なり、{who}が対策を話し合っている。",
    "家庭では{food}を{dish}にして、{when}の食卓に出す。",
    "{where}で開かれる催しには、毎年およそ{count}人が訪れる。",
    "{dish}づくりの教室は{year}年から続き、{who}が講師を務める。",
    "{trouble}に備えて、{where}に共同の倉庫が建てられた。",
    "贈答用の{dish}は一箱{count}円で、{when}に注文が集まる。",
    "{why}を生かす工夫は、{who}から次の世代へ伝えられてきた。",
    "{food}と合わせると{trait}が引き立つため、学校給食にも採用された。",
    "{year}年の調査では、{where}の{count}世帯が生産に携わっていた。",
    "かつては{when}になると、{food}を積んだ荷車が{where}を行き交った。",
    "{who}は{trait}を基準に等級を決め、規格外の品は{dish}に回す。",
)
_CHOICES = {slot: words.split() for slot, words in _WORDS.items()}


def article(number: int, paragraphs: int = 15) -> tuple[str, list[str]]:
    """A title, and paragraphs of about 300 characters."""
    chance = random.Random(number)
    return f"{QUESTION}めぐり 第{number + 1}回", [_paragraph(chance) for _ in range(paragraphs)]


def pantry_row(number: int) -> list[str]:
    """Id, product, location, date and amount."""
    chance = random.Random(number)
    product = _filled("{town}の{food}の{dish}", chance)
    date = f"2030-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
    return [f"p{number}", product, f"棚{number % 40}", date, str(chance.randint(1, 30))]


def _paragraph(chance: random.Random) -> str:
    text, forms = _filled(chance.choice(_OPENINGS), chance), chance.sample(_SENTENCES, len(_SENTENCES))
    while len(text) < PARAGRAPH_CHARS:
        text += _filled(forms.pop(), chance)
    return text


def _filled(form: str, chance: random.Random) -> str:
    town = "".join(chance.sample("北南東西上中白青美豊幌別内川沢野浜森岩泉", 3)) + "町"
    figures = {"town": town, "year": str(chance.randint(1890, 2020)), "count": str(chance.randint(120, 9800))}
    return re.sub(r"\{(\w+)\}", lambda slot: figures.get(slot[1]) or chance.choice(_CHOICES[slot[1]]), form)
