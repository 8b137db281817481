"""Words that pages use for what people ask about: a page on specialties seldom says "specialty".

A planning model supplies such words itself; this table stands in for it, for the commonest broad questions.
"""

import functools

from research_agent.text.terms import terms

# What is asked: what a page that answers it says.
_JAPANESE = {
    "名産 特産 名物 物産 産物 土産": (
        "名産 特産 名物 産品 産物 産地 生産量 収穫量 漁獲量 水揚げ 乳製品 郷土料理 食文化 銘菓 菓子 土産 工芸品"
    ),
    "グルメ 料理 食べ物 食文化": "料理 名物 食材 食べる 味付け 菓子 食文化",
    "観光 名所 見所 見どころ 旅行": "観光 名所 温泉 公園 世界遺産 景勝 寺院 神社 祭り",
    "歴史 沿革 由来 起源": "歴史 由来 起源 時代 創業 設立 発祥 世紀",
    "気候": "気候 気温 降水量 積雪 降雪 日照 梅雨",
    "地理 地形": "地形 山地 山脈 平野 盆地 河川 半島 面積",
    "産業 経済": "産業 農業 漁業 工業 製造業 出荷額 生産量 総生産",
    "交通 アクセス": "交通 鉄道 空港 道路 新幹線 バス 航路",
    "値段 価格 料金 費用": "値段 価格 料金 費用 税込",
    "原因 理由": "原因 理由 要因 背景",
}
_ENGLISH = {
    "specialty speciality souvenir product": "specialty delicacy dish harvest seafood crop famous souvenir produce",
    "food cuisine": "food cuisine dish cooked ingredient eaten",
    "sightseeing tourism attraction sight": "tourist visitor attraction park temple museum festival",
    "history origin": "history origin founded century established",
    "climate": "climate temperature rainfall snowfall winter summer",
    "geography": "mountain river plain coast peninsula",
    "economy industry": "economy industry agriculture manufacturing export",
    "price cost fee": "price cost fee",
}


def related_words(term: str) -> tuple[str, ...]:
    return _table(term.isascii()).get(term, ())


@functools.cache
def _table(english: bool) -> dict[str, tuple[str, ...]]:
    rows = _ENGLISH if english else _JAPANESE
    return {terms(word)[0]: tuple(said.split()) for asked, said in rows.items() for word in asked.split()}
