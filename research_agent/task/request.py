"""Parting a task into its topic and its requests, to see whether it asks for more than looking up and saving."""

import re

from research_agent.task.files import AS_FILE, CLOSE, OPEN, SAVE_EN, SAVE_JA
from research_agent.text.words import morphemes

# Stand-ins, from the private use area, for a file to write and for a URL.
FILE, URL = "\ue000", "\ue001"
_BREAK = "\ue002"
_EDGES = " \n、。,.!！:;"

_POLITE = r"""(?:おいて|おく|みて)?
    (?:ください|下さい|ちょうだい|くれ(?:ませんか|ますか|ない|る)?|(?:もらえ|いただけ|頂け)(?:ませんか|ますか|ない|る)
      |(?:ほしい|欲しい|いただきたい|もらいたい))? (?:ん?です|でしょうか)? (?:かな|[ねよが](?![^\s、。!！]))? [?？]?"""
_FINDINGS = (
    r"(?:(?:その|調べた|調査|検索)?(?:結果|内容|要約|要点|概要|レポート|まとめ|答え)|それ|これ|(?:分|わ)かったこと)"
)
_MANNER = (
    "(?:詳しく|くわしく|簡単に|簡潔に|短く|[分わ]かりやすく|ざっくり|ちょっと"
    "|(?:インター)?ネットで|ウェブで|webで|日本語で|出典[付つ]きで|レポートに)"
)
_SAVING = re.compile(
    rf"""(?:{_FINDINGS}[をは]、?[ ]?)? {OPEN}{FILE}{AS_FILE} (?:に|へ|として|で|を)、?[ ]? (?:{_FINDINGS}を)? {_MANNER}*
            (?:{SAVE_JA}、?)* {_POLITE}
      | (?:保存先|出力先|ファイル名|→|->|=>|>|\boutput:)[はを:]?[ ]? {OPEN}{FILE}{CLOSE} (?:です|で
          |にして)?(?:お願いします)?{_POLITE}
      | (?:\b(?:and|then|please)[ ]){{0,3}}
            (?:\b(?:{SAVE_EN}|saving|summari[sz]e)[ ]
               (?:(?:it|them|that|this|up|down|the|a|your|short|brief|cited|results?|findings|answer|report|summary|list
                    |notes|everything|what[ ]you[ ](?:find|found|learn))[ ]){{0,5}})?
            \b(?:to|in|into|as)[ ](?:(?:a|the|new|text|file|called|named)[ ]){{0,5}} {OPEN}{FILE}{CLOSE}
      | {FILE}""",
    re.IGNORECASE | re.VERBOSE,
)
# The half of the request that stands apart from the file: a.txtに鮭の旬を「書いて」, "Save" its season to a.txt
_SAVING_APART = re.compile(
    rf"""(?:(?:保存|出力)(?:して)?|(?<=[をて])(?:書いて|書き(?:出して|込んで))){_POLITE}\W?\Z
      | \A(?:please[ ])?(?:save|write|put|store|export)[ ](?!.*\b(?:and[ ]then|then)\b)(?=[^{_BREAK}]*{_BREAK}\W*\Z)""",
    re.IGNORECASE | re.VERBOSE,
)
_ABOUT = r"(?:について(?:の情報)?|に関して|に関する情報|のこと)"
_LOOKING_JA = re.compile(
    rf"""{_ABOUT}? [をがも]?、?[ ]? {_MANNER}{{0,4}}
        (?: (?:調べ|しらべ|まとめ|教え|おしえ|見せ|見つけ|集め|(?:調査|検索|リサーチ|説明|解説|要約|紹介|取得|確認
            |整理|列挙|リストアップ)し|探し|挙げ)
                (?: (?:て(?:から)?|た上で|たら)(?!い[るたま]|あ[るっ]|[るた]|みた)
                  | (?:たい|なさい|ろ|る|ます)?(?=[、。\s{_BREAK}]|です|\Z)(?<!まとめ) )
          | 読んで(?!い[るた]|おきたい) | 読み(?=、) | (?<=を)(?:見て|開いて) | (?:知り|しり)たい | ググって
          | (?<=比較)して | (?<=を)(?:一覧|リスト)にして | (?<=を)まとめた(?={_BREAK})
          | (?:の|(?<=[て、]))(?:レポート|報告書)を(?:書いて|作って|作成して)
          | (?:(?<=を)|(?<=ついて))(?:調査|検索|リサーチ|要約|解説|まとめ)(?:する|せよ)?(?=[、。\s{_BREAK}]|\Z)
          | の?(?:調査|リサーチ)をお願い(?:します)?
        ) {_POLITE}
      | {_ABOUT}(?:の(?:レポート|報告書)を(?:書いて|作って|作成して)?{_POLITE}|を|は[?？]?)?(?=[、。\s{_BREAK}]|\Z)""",
    re.IGNORECASE | re.VERBOSE,
)
_LOOKING_EN = re.compile(
    rf"""(?: ^ | (?<={_BREAK}) | (?<=[.?][ ]) | ,?[ ](?:and[ ]then|and|then)[ ](?=tell|summari|explain|describe|give) )
        [ ,]*(?:(?:please|(?:can|could|would)[ ]you|i(?:'d[ ]like|[ ]want|[ ]need)(?:[ ]you)?[ ]to)[ ,]+)*
        (?: (?:do[ ](?:some[ ])?)?research(?:[ ](?:on|about|into))? | look[ ](?:up|into) | search(?:[ ]the[ ]web)?[ ]for
          | search(?![ ]engine) | find(?:[ ]out)?(?:[ ]information)?(?:[ ](?:about|on))?
          | (?:tell[ ]me|know|learn)(?:[ ]about)?
          | summari[sz]e | explain | describe | investigate | read | fetch
          | (?:(?:write|give[ ]me|make|create)[ ])?an?[ ](?:short[ ]|brief[ ])?(?:report|summary|overview)[ ]
                (?:on|of|about)
          | (?<={_BREAK})(?:(?:information|facts)[ ](?:about|on)|about)
        ) (?![\w'-]) (?![ ]?[ぁ-ん])
      | ,?[ ](?:please|for[ ]me)(?=\W*\Z)""",
    re.IGNORECASE | re.VERBOSE,
)
# What is left of a clause that names no subject of its own.
_FILLER = re.compile(
    rf"(?:[\W_]|この|の|と|を|ページ|記事|サイト|中身|そして|それから|あと|{_FINDINGS}|{_MANNER}|お願いします|よろしく"
    r"|\b(?:and|then|it|them|this|the|page|article|what|says|results?|findings|briefly|please|thanks)\b)*+",
    re.IGNORECASE,
)
_LOOSE_END = re.compile(r"を(?:\d{1,3}[つ個件]|いくつか)?\Z|(?<![ぁ-ん])の\Z")
_AROUND_URL = re.compile(
    rf"[<(（「『\"']?{URL}[>)）」』\"']? ?(?:(?:の(?:ページ|記事|サイト))?(?:から|で|を|の|と)(?![ぁ-ん]))?"
)

# Greetings, replies and questions about the agent, the clock or the last turn.
_ONLY_CHAT = re.compile(
    r"""(?: (?:おはよう?|こんにち[はわ]|こんばん[はわ]|(?:どうも)?ありがとう?|おやすみ|はじめまして|さようなら|やあ
        |お疲れ(?:様|さま)?
            |ただいま|はい|いいえ|うん|了解|お?元気|(?:よろしく)?お願い(?:します)?|よろしく)(?:ございま(?:す|した)
                |なさい|です|でした)?か?
          | hi | hello | hey | thanks | thank[ ]you | bye | yes | no | ok(?:ay)?
          | good[ ](?:morning|afternoon|evening|night)
        ) (?:[ ]there)? (?:\W*\Z|[、。,!！])
      | (?:あなた|君|きみ)(?:は|の名前) | 何が(?:でき|出来)(?:る|ます)[のか]?\W*\Z | (?:who|how)[ ]are[ ]you
      | what[ ]can[ ]you
      | (?:今|いま|今日|明日)は?(?:何時|何日|何曜日|何月) | 今日の日付 | what(?:[ ]time|[ ]day)[ ]is[ ]it
      | (?:さっき|先ほど|それ|その[^ぁ-ん]) | \d{1,2}(?:番目?|つ目)?(?:で|です)?\W*\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_ONLY_ARITHMETIC = re.compile(
    r"""(?=.*\d) (?=.*(?:[-+*/×÷^√%＋＊％(]|[乗根足引掛割]|たす|ひく|かける|わる|plus|minus|times|divided|root|squared))
    (?: [\d\W] | [xのはをと万億] | 平方根|階乗|乗|足す|たす|引く|ひく|掛ける|かける|割る|わる|いくつ|いくら|何|答え
        |ですか
      | what(?:'s)?|is|how[ ]much|the|of|plus|minus|times|divided[ ]by|square[ ]root|squared|sqrt|sin|cos|tan|log|pi
          )++\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_OTHER_WORK = re.compile(
    r"""
    # Another language, shape or length than a report's
      (?:英|中国|韓国|フランス|ドイツ|スペイン)語(?:で(?!書かれ|話さ)|に(?:翻訳|訳|\Z)) | [英和]訳\Z
    | (?:(?<![一-鿿])表|一覧表|比較表|箇条書き|(?<!\.)(?:json|csv))(?:形式)?(?:で|に)(?![はのもつ])
    | \d(?:文字|字|行|文)(?:以内|程度|くらい)?[でに] | 一言で
    | \bin[ ](?:Japanese|English|French|German|Spanish|Chinese|Korean)\W*\Z | \b(?:as|in)[ ]a[ ](?:table|list|poem)\b
    | \bbullet[ ]points\b | \bin[ ](?:\d+|one|two|three)[ ](?:words|sentences?|lines?)\b
    # Random numbers
    | ランダム(?:な(?:数|整数|値)字?(?:を|\Z)|に.{0,30}(?:選|\d)) | (?:\d|以[上下]|まで)の乱数 | 乱数を
    | \ba[ ]random[ ](?:number|integer)(?![ ]gen)
    # The pantry
    | 在庫(?:一覧|数)?(?:\Z|[はをがあ?？]) | 賞味期限[がの](?:近|切れ)
    | (?:うち|わが家|我が家|冷蔵庫|戸棚|押し?入れ)(?:に|の中).{0,30}(?:ある|あり|何|残)
    | (?:あと(?:いくつ|何[個本袋])|(?:いくつ|何[個本袋])残って|何[個本袋]あ[るり])
    | \d(?:個|つ|本|袋|缶|パック)(?:使|食べ|飲|買|追加|減)
    | \b(?:my|the|our)[ ](?:pantry|fridge)\b | \bdo[ ](?:i|we)[ ]have\b(?![ ]to)
    | \A(?:i|we)[ ](?:used|ate|bought|drank)\b
    # A command that ends in a noun, or an English one
    | を.{0,8}(?:生成|作成|計算|翻訳|変換|送信|削除|保存|追加|登録|表示|実行)\Z
    | (?:\A|[.,;?][ ]|\b(?:and|then|please|you)[ ](?<!how[ ]do[ ]you[ ]))
      (?:write|rewrite|generate|translate|calculate|compute|pick|choose|roll|flip|draw|add|use|reduce|send|convert
          |compose|create
        |make|say|save|delete|remove|email|append|count|multiply|remind|run|recommend|rank|sort|put|update|fix)
      (?:\Z|[ ](?:\d|["']|(?:an?|the|it|them|me|my|this|that|one|two|three|some|to|into|up|hello|hi)\b))
    | \A(?:write|generate|translate|calculate|compute|convert|say|save|delete|append)\b
    | \Aa[ ](?:joke|poem|story|haiku)\b
    | \A(?:冗談|ジョーク|なぞなぞ)\Z""",
    re.IGNORECASE | re.VERBOSE,
)
APPENDS = re.compile(
    rf"{FILE}[^。]*?(?:追記|追加|書き足)|{FILE}の(?:末尾|最後|先頭)|\b(?:append|add)\b[^{FILE}]{{0,80}}{FILE}", re.I
)
# With no word of looking up, what is to be saved is a topic unless it is dictated, or no source could have it.
_DICTATES = re.compile(
    rf"{FILE}.{{0,20}}(?:記入|メモ|入れ)|[」』\"'”](?:[をと]| (?:to|in))|と ?{OPEN}{FILE}|{FILE}.*と(?:保存|出力|書)"
)
_NOT_IN_SOURCES = re.compile(
    r"""(?:俳句|短歌|川柳|詩|物語|作文|日記|手紙|メール|挨拶文?|あいさつ|自己紹介|感想|冗談|ジョーク|コード|プログラム|関数
          |日付|日時|時刻|予定|メモ|(?:買い物|やること)リスト|数字|までの数|文字列?|文章|テキスト|テスト|こと|会話|答え|回答)\Z
      | \A(?:私|わたし|僕|自分|うち|今|現在|上記|以下|次)の
      | \b(?:hello|my|our|your|date|time|numbers?|words?|text|test|note|poem|haiku|story|joke|letter|code|script
          |conversation)\b""",
    re.IGNORECASE | re.VERBOSE,
)
# 「鮭をa.txtに書いて」 and "Save salmon to a.txt" may mean the word itself; 「鮭の旬」 and "salmon's season" do not.
_WRITES = re.compile(rf"{FILE}.*(?:書[いきく]|作)|\A(?:please )?(?:save|write|put|store|export) ", re.IGNORECASE)
_DESCRIBES = re.compile(r"\wの\w|[^ -~] [^ -~]|\w (?:of|in|for|from) \w|['’]s \w|\b[A-Z][a-z]+ [a-z]+s\b")
_COMMAND_ENDING = re.compile(
    r"(?:ください|下さい|なさい|ちょうだい|お願い(?:します)?|[てで](?:ほしい|欲しい)"
    r"|[てで](?:くれ|もらえ|いただけ)(?:る|ない|ますか|ませんか)?)(?:です)?(?!\w)"
)
_MAY_END_IN_VERB = re.compile(r"[てでろよれけえせめしり](?:ね|よ|から)?(?!\w)|[てで](?:から|[^\Wぁ-ん])")
_MAKING_VERBS = ("作る", "書く", "送る", "減らす", "増やす", "生成", "計算", "翻訳", "作成")
_PARTICLE_LIKE_VERBS = (
    "つく",
    "おく",
    "於く",
    "よる",
    "因る",
    "依る",
    "とる",
    "取る",
    "対する",
    "関する",
    "就く",
    "付く",
)


def read_request(prose: str) -> tuple[str, bool]:
    """The topic of a task whose files to write and URLs are FILE and URL, and whether it asks for more."""
    rest = _SAVING.sub(_BREAK, prose)
    if FILE in prose:
        rest = _SAVING_APART.sub(_BREAK, rest)
    rest, lookups = _LOOKING_JA.subn(_BREAK, rest)
    rest, english_lookups = _LOOKING_EN.subn(_BREAK, rest)
    clauses = [clause.strip(_EDGES) for clause in _AROUND_URL.sub(_BREAK, rest).split(_BREAK)]
    clauses = [_LOOSE_END.sub("", clause) for clause in clauses if not _FILLER.fullmatch(clause)]
    topic = " ".join(" ".join(clauses).split())
    is_lookup = bool(lookups or english_lookups)
    asks_for_more = (
        (not is_lookup and (_is_dictated(prose, topic) or _ONLY_CHAT.match(topic) or topic in ("乱数", "サイコロ")))
        or _ONLY_ARITHMETIC.match(topic)
        or any(_is_other_work(re.sub("「[^「」]*」|『[^『』]*』", "何か", clause)) for clause in clauses)
    )
    return topic, bool(asks_for_more)


def _is_dictated(prose: str, topic: str) -> bool:
    if FILE not in prose or re.search("まとめ|レポート", prose):
        return bool(_DICTATES.search(prose))
    may_be_literal = topic and _WRITES.search(prose) and not _DESCRIBES.search(topic)
    return bool(_DICTATES.search(prose) or _NOT_IN_SOURCES.search(topic) or may_be_literal)


def _is_other_work(clause: str) -> bool:
    return bool(_OTHER_WORK.search(clause) or _COMMAND_ENDING.search(clause)) or _has_command(clause)


def _has_command(clause: str) -> bool:
    """Whether a verb asks for something: 作って does, but not ほたて, 歩いて行ける or 北海道において."""
    if not _MAY_END_IN_VERB.search(clause):  # most tasks are spared loading the dictionary
        return False
    words, is_question = morphemes(clause + "。"), clause.endswith(("?", "？"))
    for index, word in enumerate(words[:-1]):
        if word.tags[0] != "動詞":
            continue
        following, before = words[index + 1], words[index - 1].surface if index else ""
        if before == "に" and word.normal in _PARTICLE_LIKE_VERBS:
            continue
        if following.surface in ("て", "で") and following.tags[0] == "助詞":
            after = words[index + 2]
            pauses = after.tags[0] in ("補助記号", "空白") or after.surface in ("ね", "よ", "から")
            makes = word.normal in _MAKING_VERBS or before in _MAKING_VERBS
            if makes and (pauses or after.tags[0] not in ("動詞", "助詞")):
                return True
            in_a_question = is_question and after.surface == "、"  # いつ生まれて、いつ死んだ？
            if pauses and not in_a_question and (before, word.surface) != ("と", "し"):
                return True
        has_object = any(each.surface == "を" for each in words[max(0, index - 6) : index])
        if has_object and following.tags[0] == "補助記号" and word.tags[5].startswith(("命令形", "連用形")):
            return True
    return False
