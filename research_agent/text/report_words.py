"""The words that code adds to a report, in each language."""

from dataclasses import dataclass

from research_agent.types import Language


@dataclass(frozen=True)
class Wording:
    untitled: str
    answer: str
    related: str
    other_figures: str
    summarise: str
    excerpts: str
    sources: str
    skipped: str
    mark: str
    tally: str
    marked: str
    no_quote: str
    no_evidence: str
    untranslated: str
    not_mentioned: str
    figures_differ: str
    cut_short: str
    draft_unusable: str
    space: str


WORDING: dict[Language, Wording] = {
    "ja": Wording(
        untitled="調査メモ",
        answer="最も近い記述",
        related="関連する記述",
        other_figures="ほかの資料の数値",
        summarise="資料の要点は何ですか。",
        excerpts="資料からの抜粋",
        sources="出典",
        skipped="読めなかった資料",
        mark="【未確認】",
        tally="{date} 作成。{total}文のうち{supported}文を出典の本文で確認しました。",
        marked="【未確認】の文は、出典で裏付けが取れていません。",
        no_quote="この文を裏付ける記述は見つかりませんでした。",
        no_evidence="この質問の根拠になる記述は見つかりませんでした。言葉を変えるか、別の資料を指定してください。",
        untranslated="モデルなしでは翻訳しません。資料と同じ言語で質問してください。",
        not_mentioned="資料には「{words}」に直接ふれた記述がありません。以下は関連する記述です。",
        figures_differ="資料によって数値が異なります。時点や範囲の違いを出典で確かめてください。",
        cut_short="上限に達したため、調査を途中で終えました（{reason}）。以下はそれまでに見つかった内容です。",
        draft_unusable="モデルの文章には出典で確認できる文がなかったため、資料からの抜粋を載せました。",
        space="",
    ),
    "en": Wording(
        untitled="Briefing",
        answer="Closest answer",
        related="Related passages",
        other_figures="Other sources' figures",
        summarise="What are the main points of the sources?",
        excerpts="From the sources",
        sources="Sources",
        skipped="Could not be read",
        mark="(unverified) ",
        tally="Written {date}. Sentences found in their sources: {supported} of {total}.",
        marked="Those marked (unverified) are not backed by a source.",
        no_quote="No passage was found that backs this sentence.",
        no_evidence="No evidence was found for this question. Try other words or other sources.",
        untranslated="Without a model nothing is translated, so ask in the language of the sources.",
        not_mentioned='The sources do not mention "{words}" directly. Related passages follow.',
        figures_differ="The sources give different figures. Check their dates and scope.",
        cut_short="A limit ended the research early ({reason}). This is what had been found.",
        draft_unusable="Nothing that the model wrote could be verified, so passages of the sources are given.",
        space=" ",
    ),
}
