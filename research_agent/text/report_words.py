"""The words that code adds to a report, in each language."""

from dataclasses import dataclass

from research_agent.types import ClaimKind, Language

# After a sentence that states no fact, where a fact has its [n]. Words there would interrupt every paragraph.
TAGS: dict[ClaimKind, str] = {"inference": "[†]", "gap": "[‡]"}


@dataclass(frozen=True)
class Wording:
    untitled: str
    answer: str
    related: str
    excerpts: str
    sources: str
    skipped: str
    caveats: str
    mark: str
    inference: str
    gap: str
    contents: str
    appendix: str
    undated: str
    written: str
    tally: str
    quotations: str
    marked: str
    inferred: str
    not_covered: str
    by_hand: str
    by_copy: str
    by_model: str
    by_rules: str
    calculated: str
    comma: str
    table: str
    statement_columns: str
    source_columns: str
    no_table: str
    no_quote: str
    no_evidence: str
    untranslated: str
    not_mentioned: str
    figures_differ: str
    cut_short: str
    draft_unusable: str
    unfinished: str
    too_long: str
    empty_sections: str
    space: str


WORDING: dict[Language, Wording] = {
    "ja": Wording(
        untitled="調査メモ",
        answer="最も近い記述",
        related="関連する記述",
        excerpts="資料からの抜粋",
        sources="出典",
        skipped="読めなかった資料",
        caveats="読んだ資料についての注意",
        mark="【未確認】",
        inference="考察",
        gap="記載なし",
        contents="目次",
        appendix="付録：根拠の引用",
        undated="日付不明",
        written="{date} 作成。",
        tally="事実の記述{total}件のうち{supported}件を出典の本文と照合できました{ways}。",
        quotations="本文は出典からの引用{total}件をそのまま並べたもので、内容の正しさは判定していません。",
        marked="【未確認】の文は、出典で裏付けが取れていません。",
        inferred="[†]は書き手の考察で、出典の記述ではありません。",
        not_covered="[‡]は資料に記載がなかった点です。",
        by_hand="手で書き加えられた{total}件は、確認していません。",
        by_copy="原文どおり",
        by_model="モデルが判定",
        by_rules="語句の一致のみ",
        calculated="計算値",
        comma="、",
        table="表{n}",
        statement_columns="見出し|記述|確認の方法|根拠の引用",
        source_columns="番号|題名|場所|備考",
        no_table="このレポートには表がないため、本文を一文ずつ並べました。",
        no_quote="この文を裏付ける記述は見つかりませんでした。",
        no_evidence="この質問の根拠になる記述は見つかりませんでした。言葉を変えるか、別の資料を指定してください。",
        untranslated="モデルなしでは翻訳しません。資料と同じ言語で質問してください。",
        not_mentioned="資料には「{words}」に直接ふれた記述がありません。以下は関連する記述です。",
        figures_differ="資料によって数値が異なります。時点や範囲の違いを出典で確かめてください。",
        cut_short="上限に達したため、調査を途中で終えました（{reason}）。以下はそれまでに見つかった内容です。",
        draft_unusable="モデルの文章には出典で確認できる文がなかったため、資料からの抜粋を載せました。",
        unfinished="モデルの出力が上限に達したため、このレポートは途中までです。",
        too_long="指定の{length}字に収まりませんでした（約{size}字）。",
        empty_sections="次の節は、書ける内容が得られませんでした: {headings}",
        space="",
    ),
    "en": Wording(
        untitled="Briefing",
        answer="Closest answer",
        related="Related passages",
        excerpts="From the sources",
        sources="Sources",
        skipped="Could not be read",
        caveats="Read with limitations",
        mark="(unverified) ",
        inference="inference",
        gap="not in sources",
        contents="Contents",
        appendix="Appendix: supporting quotes",
        undated="undated",
        written="Written {date}.",
        tally="Statements of fact found in their sources: {supported} of {total}{ways}.",
        quotations="This report is quotations from the sources ({total}). Whether they are true was not judged.",
        marked="Those marked (unverified) are not backed by a source.",
        inferred="[†] marks the writer's reasoning, which no source states.",
        not_covered="[‡] marks what the sources do not cover.",
        by_hand="Statements that were added by hand, and not checked: {total}.",
        by_copy="copied word for word",
        by_model="judged by a model",
        by_rules="only matched by words",
        calculated="calculated",
        comma=", ",
        table="Table {n}",
        statement_columns="Section|Statement|How it was checked|Quote",
        source_columns="No.|Title|Address|Notes",
        no_table="This report has no table, so its sentences are given one a row.",
        no_quote="No passage was found that backs this sentence.",
        no_evidence="No evidence was found for this question. Try other words or other sources.",
        untranslated="Without a model nothing is translated, so ask in the language of the sources.",
        not_mentioned='The sources do not mention "{words}" directly. Related passages follow.',
        figures_differ="The sources give different figures. Check their dates and scope.",
        cut_short="A limit ended the research early ({reason}). This is what had been found.",
        draft_unusable="Nothing that the model wrote could be verified, so passages of the sources are given.",
        unfinished="The model reached its output limit, so this report is not whole.",
        too_long="This is about {size} characters, over the {length} that were asked for.",
        empty_sections="Nothing could be written for these sections: {headings}",
        space=" ",
    ),
}
