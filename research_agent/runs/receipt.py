"""The receipt: what a run did, in the task's language."""

from collections import Counter

from research_agent.text.plain import shorten
from research_agent.types import Language, Result

_ALL_LISTED = 5
_WORDS = {
    "ja": {
        "done": "完了",
        "partial": "途中まで",
        "failed": "失敗",
        "files": "保存",
        "none": "なし",
        "replaced": "{name}（前の内容を置き換えました。戻すには research-agent runs undo {id}）",
        "pantry": "在庫",
        "sources": "出典",
        "uncited": "ほかに{n}件を読みました（引用なし）",
        "skipped": "読めず",
        "caveat": "注意",
        "claims": "検証",
        "tally": "{total}文中 {supported}文に裏付けあり",
        "copy": "原文どおり",
        "judged": "モデルが判定",
        "rules": "語句の一致のみ",
        "doubt": "未確認",
        "model": "モデル",
        "usage": "{calls}回, 入力 {read:,} / 出力 {written:,} トークン, {cost}",
        "unknown": "費用は不明",
    },
    "en": {
        "done": "Done",
        "partial": "Partial",
        "failed": "Failed",
        "files": "Saved",
        "none": "none",
        "replaced": "{name} (replaced; research-agent runs undo {id} brings the old one back)",
        "pantry": "Pantry",
        "sources": "Source",
        "uncited": "{n} more were read and not cited",
        "skipped": "Skipped",
        "caveat": "Caveat",
        "claims": "Checked",
        "tally": "{supported} of {total} sentences supported",
        "copy": "copied",
        "judged": "judged",
        "rules": "only matched by words",
        "doubt": "Unconfirmed",
        "model": "Model",
        "usage": "{calls} calls, {read:,} tokens in, {written:,} out, {cost}",
        "unknown": "cost unknown",
    },
}


def receipt(result: Result, language: Language) -> str:
    words, usage = _WORDS[language], result.usage
    files = [
        words["replaced"].format(name=each, id=result.run_id) if each in result.replaced else each
        for each in result.files
    ]
    rows = [("files", name) for name in files or [words["none"]]]
    rows += [("pantry", change) for change in result.pantry_changes]
    cited = {url for claim in result.claims for url in claim.urls}
    listed = [
        source for source in result.sources if source.url in cited or len(result.sources) <= _ALL_LISTED or not cited
    ]
    rows += [("sources", f"[{source.n}] {source.url}") for source in listed]
    if unlisted := len(result.sources) - len(listed):
        rows.append(("sources", words["uncited"].format(n=unlisted)))
    rows += [("caveat" if each.was_read else "skipped", f"{each.url} ({each.reason})") for each in result.skipped]
    if facts := [claim for claim in result.claims if claim.kind not in ("inference", "gap")]:
        ways = Counter(claim.checked_by for claim in facts if claim.verdict == "supported")
        how = ", ".join(f"{words['judged' if way == 'model' else way]} {n}" for way, n in ways.items() if way)
        tally = words["tally"].format(total=len(facts), supported=ways.total())
        rows.append(("claims", f"{tally} ({how})" if how else tally))
        doubted = [claim for claim in facts if claim.verdict != "supported"]
        rows += [("doubt", f"{shorten(claim.text, 60)} {claim.url or ''}".strip()) for claim in doubted[:10]]
    cost = words["unknown"] if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    spent = words["usage"].format(
        calls=usage.model_calls, read=usage.input_tokens, written=usage.output_tokens, cost=cost
    )
    rows.append(("model", spent))
    lines = [f"  {words[label]}: {' '.join(text.split())}" for label, text in rows]
    return "\n".join([f"{words[result.status]} ({result.run_id})", *lines])
