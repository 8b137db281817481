"""A request to look one topic up, read only where every word outside the topic is known."""

import re
from dataclasses import dataclass
from itertools import pairwise, takewhile

from research_agent.offline.destination import MANNER, POLITE, Destination
from research_agent.text.files import find_file_names
from research_agent.text.plain import language_of
from research_agent.text.urls import find_urls
from research_agent.text.words import Morpheme, morphemes

MAX_TOPIC_CHARS = 300
_URL = "\ue001"
_ABOUT = "(?:について(?:の情報)?|に関して|に関する情報|のこと)"
_LOOK = r"""(?: (?:調べ|しらべ|まとめ|教え|おしえ|集め|挙げ|探し|答え
            |(?:調査|検索|リサーチ|説明|解説|要約|紹介|取得|整理|リストアップ)し)
        (?:て(?:から)?|たい(?:です)?|なさい|(?=、|\Z)(?<!まとめ))
      | 読んで | まとめた\Z | (?<=比較)して | (?:知り|しり)たい(?:です)? | 調べる
      | (?<=[をて])(?:調査|検索|リサーチ|要約|解説)(?:する)?
      | の?(?:レポート|報告書)(?:を(?:書いて|作って|作成して)|\Z) )"""
_JAPANESE = re.compile(
    rf"""(?P<topic>.*?) (?: {_ABOUT}?[をがは]? (?:\d{{1,2}}つ|いくつか)? (?:{MANNER}{_LOOK}){{1,3}} | {_ABOUT} )
    {POLITE}\Z""",
    re.VERBOSE,
)
_JAPANESE_PAGES = re.compile(
    rf"""(?:(?:以下|次|下記|この|こちら)の?(?:URL|ページ|記事|サイト|リンク)
      | [<(「]?{_URL}[>)」]?(?:[ ]?[と、]?[ ]?{_URL})*) [ ]?
    (?:の(?:ページ|記事|サイト))?
    (?:にアクセスして|を(?:読んで|開いて|見て)(?!くだ|下さ)|から|の(?:内容|要点|要約|概要)?|を|\Z) [、 ]*""",
    re.VERBOSE,
)
_ENGLISH = re.compile(
    r"""(?:(?:please|(?:can|could|would)[ ]you|i(?:'d[ ]like|[ ]want|[ ]need)(?:[ ]you)?[ ]to)[ ,]+)*
    (?: research(?:[ ](?:on|about|into))? | look[ ](?:up|into) | search(?:[ ]the[ ]web)?[ ]for
      | find(?:[ ]out)?(?:[ ]information)?(?:[ ](?:about|on))?
      | (?:tell[ ]me|know|learn|write|information|facts)[ ]about
      | tell[ ]me | summari[sz]e | explain | describe | investigate | read | fetch
      | (?:(?:write|give[ ]me|make|create)[ ])?an?[ ](?:short[ ]|brief[ ])?(?:report|summary|overview)
        [ ](?:on|of|about)
    ) [ ](?P<topic>.+?) (?:,?[ ]and[ ]summari[sz]e[ ](?:it|them))? (?:,?[ ](?:please|for[ ]me))? [.?!]*\Z""",
    re.IGNORECASE | re.VERBOSE,
)
# A topic is a thing or a question about the world. These are about the speaker, the moment, or the answer's shape.
_NOT_A_TOPIC = re.compile(
    r"""(?:\A|[はの、 ])(?:私|わたし|僕|自分|うち|[わ我]が家|あなた|君|きみ|それ|これ|あれ)[のはにをがでっ]
      | \A(?:今|いま|今日|明日|現在)[はの]?(?:何時|何日|何曜日|何月|日付|時刻)
      | \A(?:さっき|先ほど|その|この(?!資料|文書|書類|フォルダ|ファイル|PDF))
      | \A\d{1,2}(?:番目?|つ目)?\Z | \d(?:以[上下]|まで)?の乱数 | ランダムな(?:数|整数) | の天気(?:予報)?[とや、]
      | \b(?:i|me|my|we|us|our|your|it|them|then|but|also|don't|please|thanks?)\b(?<!\bUS)(?<!\bIT)(?<!\bI)
      | \A(?:i|we|this|that)\b | \b(?:are|can|could|would|will)[ ]you\b | [.;!][ ](?-i:[A-Z][a-z]+[ ])
      | \A(?:hi|hello|hey|bye|yes|no|ok(?:ay)?|good[ ]\w+)\W*\Z | \Aan?[ ](?:joke|poem|story|haiku|random)\b
      | \bin[ ](?:Japanese|English|French|German|Spanish|Italian|Chinese|Korean|\w+[ ](?:words|sentences?|lines?))\W*\Z
      | \b(?:as|in)[ ](?:an?[ ])?(?:table|list|poem|bullet|word|excel|pdf)\b
      | (?:\A|,[ ]|\band[ ])(?:write|rewrite|generate|translate|calculate|compute|pick|choose|roll|flip|draw|add|send
          |convert|compose|create|make|say|save|delete|remove|email|append
          |count|remind|give|sort|put|keep|print|buy|set)[ ]""",
    re.IGNORECASE | re.VERBOSE,
)
# A topic that is to be saved must hide no word on when or how to save it.
_ON_SAVING = re.compile(
    r"""上書|追記|既存|(?:前|元|今)の(?:内容|中身|ファイル|メモ)|別名|新規[で ]|末尾
      | \A(?:あと|明日(?!香)|あした|今日|今夜|後で|毎[日朝週]|今度|追加|同じく)(?:[、 ]|(?![のはぁ-ん]))
      | \b(?:overwrit\w*|append\w*|keeping|preserving|replacing|leaving|existing|if|unless|tomorrow|later)\b
      | \b(?:too|as[ ]well|briefly|instead|again)\Z
      | \b(?:without|not?)[ ]\w+ing\b | \b(?:research|look[ ]up|find[ ]out)[ ](?!on|in|of|into)""",
    re.IGNORECASE | re.VERBOSE,
)
# Words that complete a 「…で」 or 「…から」, as a verb does: 東京で人気の店.
_ENDS = ("人気", "おすすめ", "話題", "評判", "一番", "定番", "初", "最大", "最古", "唯一", "な", "まで", "へ")
_LEAD_IN = re.compile(r"\A(?:(?:すみません|すいません|ねえ|ねぇ|ちょっと)[、。 ]+)?(?:(?:インター)?ネットで|日本語で)?")
_DOCUMENTS = re.compile(r"\A(?:my|this) (?:document|doc|file|pdf|note|folder)s?\Z", re.IGNORECASE)
_ARITHMETIC = re.compile(
    r"""(?=.*\d.)(?!\d+\Z)(?: [\d\W] | [xのはをと万億]
      | 平方根|階乗|乗|足す|たす|引く|ひく|掛ける|かける|割る|わる|いくつ|いくら|何|ですか
      | what(?:'s)?|is|how[ ]much|the|of|plus|minus|times|divided[ ]by|square[ ]root|squared|sqrt )++\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKS = re.compile(r"(?:[?？]|とは|[すのる]か|って何|は)[。\s]*\Z")
_INTERROGATIVE = re.compile(
    "何|なに|なぜ|どうして|どこ|どれ|どの|どんな|どちら|どう|いつ|いくつ|いくら|誰|だれ|(?:は|って)[?？]?\\Z"
)
_DESCRIBED = re.compile(r"(?:the )?\w+(?: \w+)? of [A-Z]\w+(?: [A-Z]\w+)*|[A-Z]\w+['’]s \w+s|[A-Z]\w+ [a-z]+s")
# With no word for looking up, these are to be composed or are the household's own, and no search finds them.
_NOT_ON_THE_WEB = re.compile(
    r"""(?:俳句|短歌|川柳|詩|物語|作文|日記|手紙|感想|予定|メモ|番号|住所|連絡先|誕生日|時刻|時間|会議|続き|買い物|中身)\Z
      | おばあ|おじい|[父母]さん|パパ|ママ|実家 | \b(?:grand(?:ma|pa)|m[ou]m|dad)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_DAY = "(?:[今明昨]日(?![香本])|今[朝夜晩]|明後日|あした|あさって|[今来]週|[月火水木金土日]曜日?+)"
_ASKED_AT_HOME = re.compile(
    rf"\A(?:(?:パパ|ママ|お[父母]さん|お[じば][いあ]ちゃん)[はがも、何いど今]|{_DAY}の[朝昼晩夕夜](?:ごはん|ご飯|飯|食)は)"
)
# A day that describes nothing, a countdown, a closing date or hour, a reply, or a whole English sentence.
_REMARK = re.compile(
    rf"""\A{_DAY}(?:[はもに、]|{_DAY}|[^の的 ]*(?:の日)?\Z) | (?<!の){_DAY}(?:まで)?\Z | \A今から
      | 帰りに[^ぁ-ん]+\Z | (?:あと|残り)[\d半一二三少]\S{{0,3}}\Z
      | (?:\A|[ ])(?:[-+]\d+|\d\d?[/月]\d\d?日?)\Z | \A\d\d?日\Z | \d時(?:半|\d+分)?\Z
      | \A(?:了解|承知|お疲れ様|ご苦労様)\W*\Z | \A\d+[ ].*[ ]left\W*\Z
      | \A(?!wh|how|(?:can|do|does|must|should)\b)
        (?:(?!(?:that|which|who)\b)\w+[ ]){{1,3}}(?:is|are|was|were|has|have|expires?)[ ][^?]*\Z""",
    re.IGNORECASE | re.VERBOSE,
)
# A report about the stock, and what joins a second sentence to it. 「使ったレシピ」 has no such joint.
_AFTER_A_DEED = re.compile(
    "(?:使っ|買っ|食べ|飲ん|[な無]くなっ|切[れっ]|捨て|もらっ|届い|てき|[ちじ]ゃっ|まし)[ただ]"
    "(?:[のん]で|のと(?!き)|から|ついで|[、, ]|(?:あと|後)(?![のには]|$))"
)


@dataclass(frozen=True)
class Lookup:
    """With `urls` those pages are read, and `topic` may be empty."""

    topic: str
    urls: tuple[str, ...] = ()


def read_lookup(text: str, to: Destination | None = None) -> Lookup | None:
    """`text` is a task without the part that says where to save, which is `to`."""
    urls = tuple(find_urls(text))
    for url in sorted(urls, key=len, reverse=True):
        text = text.replace(url, _URL)
    if len(text) > MAX_TOPIC_CHARS:
        return None
    is_japanese = language_of(text) == "ja"
    if urls and is_japanese:
        text = _JAPANESE_PAGES.sub("", text).strip()
    framed = (_JAPANESE if is_japanese else _ENGLISH).match(text := _LEAD_IN.sub("", text))
    topic = (framed["topic"] if framed else text).strip(" 、。")
    if urls and not topic.strip(f"{_URL} ,<>").replace(f"{_URL} and ", "").strip(f"{_URL} and"):
        return Lookup("", urls)
    if not framed and topic in ("乱数", "サイコロ", "ヘルプ", "使い方", "help"):
        return None
    if (
        not topic
        or _URL in topic
        or _NOT_A_TOPIC.search(_DOCUMENTS.sub("", _unquoted(topic)))
        or _ARITHMETIC.match(topic)
    ):
        return None
    # 「notes.txtを要約して」 is about the user's file, and 「robots.txtについて」 about the world.
    names = "|".join(map(re.escape, find_file_names(topic)))
    if names and not re.search(
        f"(?:{names})(?:について|とは|の[書使作]|.*方法)|(?i:what is|about|how|introduction).*(?<! in )(?:{names})",
        text,
    ):
        return None
    if is_japanese and not _is_japanese_topic(_unquoted(topic), is_framed=bool(framed)):
        return None
    if to and not _may_be_saved(topic, to, is_japanese, is_framed=bool(framed)):
        return None
    return Lookup(topic, urls)


def is_a_remark(text: str) -> bool:
    """Whether words with no 調べて are said to the family, as 「今夜はカレー」 is, rather than to a search engine."""
    text = _unquoted(text)
    if _ASKED_AT_HOME.search(text):
        return True
    if _ASKS.search(text) or _INTERROGATIVE.search(text):
        return False
    is_a_statement = language_of(text) == "ja" and any(
        word.tags[0] in ("名詞", "接尾辞") and after.surface == "は" for word, after in pairwise(morphemes(text)[:-1])
    )
    return bool(_REMARK.search(text)) or is_a_statement


def _may_be_saved(topic: str, to: Destination, is_japanese: bool, *, is_framed: bool) -> bool:
    """A misreading would replace a file, so the topic must hold nothing but a subject."""
    if _ON_SAVING.search(_unquoted(topic)) or (is_japanese and _has_a_loose_word(_unquoted(topic))):
        return False
    if is_framed:
        return True
    is_a_list = is_japanese and {word.surface for word in morphemes(topic) if word.tags[0] == "助詞"} == {"と"}
    if is_a_list or _NOT_ON_THE_WEB.search(topic):
        return False
    return not to.may_be_dictated or _names_a_subject(topic, is_japanese)


def _unquoted(topic: str) -> str:
    return re.sub("「[^「」]*」|『[^『』]*』", "名前", topic)


def _is_japanese_topic(topic: str, *, is_framed: bool) -> bool:
    """A noun phrase or a question, with no second request in it."""
    words = [word for word in morphemes(topic.rstrip("?？。 ")) if word.tags[0] != "空白"]
    if not words or re.search("[。!！?？].", topic.rstrip("?？。 ")):
        return False
    is_question = bool((_ASKS.search(topic) or (is_framed and topic.endswith("か"))) and _INTERROGATIVE.search(topic))
    is_one_word = is_framed and len(topic) <= 5 and re.fullmatch("[ぁ-んー]+[^もでとにをは]", topic)
    last = morphemes(f"{topic}を")[-2:][0] if is_framed else words[-1]  # with its particle, しくみ is read as a noun
    if not (is_question or is_one_word or {last.tags[0], words[-1].tags[0]} & {"名詞", "接尾辞"} or topic[-1] in ")）"):
        return False
    if not is_question and _AFTER_A_DEED.search(topic):
        return False
    is_greeting = words[0].tags[0] == "感動詞" and (len(words) == 1 or words[1].tags[0] != "名詞")
    if is_greeting and not is_framed:
        return False
    return bool(is_one_word) or not _has_second_clause(words, is_question)


def _has_second_clause(words: list[Morpheme], is_question: bool) -> bool:
    for n, word in enumerate(words):
        following = words[n + 1 : n + 3]
        kinds = [each.tags[0] for each in following]
        # An object with no verb after it: 「鮭を英語で」, 「乱数を生成」.
        if word.surface == "を" and not any(each.tags[0] == "動詞" or each.surface == "比較" for each in words[n:]):
            return True
        if word.surface in ("けど", "けれど", "まま") and n and words[n - 1].tags[0] != "名詞" and following:
            return True
        if (
            word.tags[0] != "動詞"
            or is_question
            or (n and words[n - 1].surface in ("に", "と") and len(word.surface) <= 2)
        ):
            continue  # the last is において, について or として
        # 「歩いて行ける温泉」 is one phrase; 「俳句を作って鮭」 and 「調べ、送り」 are two.
        if kinds[:1] == ["補助記号"] and following[0].surface == "、":
            return True
        if [each.surface for each in following[:1]] in (["て"], ["で"]) and kinds[1:] != ["動詞"]:
            return True
    return False


def _has_a_loose_word(topic: str) -> bool:
    """Whether a part belongs to no later word of the topic, and so speaks of the task: ついでに, 英語で, 暇なら."""
    if _ASKS.search(topic) or topic.endswith("か"):
        return False
    words = [word for word in morphemes(topic.replace("ならでは", "")) if word.tags[0] != "空白"]
    for n, (word, after) in enumerate(pairwise(words)):
        # The dictionary finds small words inside names such as ずんだもち.
        is_in_a_name = word.surface not in ("に", "で", "から") and re.match("[ぁ-ん]", after.surface)
        if is_in_a_name or after.surface == "の":
            continue
        if word.surface in ("たら", "なら", "ば", "ながら", "ため"):
            return True
        is_negative = n and words[n - 1].surface in ("ない", "ず", "なし")
        phrase = [after] if is_negative else takewhile(lambda each: each.surface != "の", words[n + 1 :])
        is_completed = any(each.tags[0] in ("動詞", "形容詞", "形状詞") or each.surface in _ENDS for each in phrase)
        is_particle = word.tags[0] in ("助詞", "助動詞") and word.surface in (
            "に",
            "で",
            "て",
            "は",
            "も",
            "から",
            "ず",
        )
        is_adverb = word.tags[0] in ("副詞", "接続詞") and word.surface not in ("及び", "および")
        if (is_particle or is_adverb) and not is_completed:
            return True
    return False


def _names_a_subject(topic: str, is_japanese: bool) -> bool:
    """「秋田の郷土料理をa.txtに」 asks for a report, where 「牛乳と卵をa.txtに」 dictates."""
    if not is_japanese:
        return bool(_DESCRIBED.fullmatch(topic))
    words = morphemes(topic)
    is_a_phrase = all(word.tags[0] in ("名詞", "接頭辞", "接尾辞") or word.surface == "の" for word in words)
    of_a_place = words[0].tags[2] == "地名" and "の" in topic and not re.search(r"\d", topic)
    return is_a_phrase and of_a_place
