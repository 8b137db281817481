"""The receipt: what a run did, in the task's language."""

from collections import Counter

from research_agent.text.plain import shorten
from research_agent.types import Language, Result

_WORDS = {
    "ja": {
        "done": "完了",
        "partial": "途中まで",
        "failed": "失敗",
        "files": "保存",
        "none": "なし",
        "pantry": "在庫",
        "sources": "出典",
        "skipped": "読めず",
        "claims": "検証",
        "tally": "{total}文中 {supported}文に裏付けあり",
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
        "pantry": "Pantry",
        "sources": "Source",
        "skipped": "Skipped",
        "claims": "Checked",
        "tally": "{supported} of {total} sentences supported",
        "doubt": "Unconfirmed",
        "model": "Model",
        "usage": "{calls} calls, {read:,} tokens in, {written:,} out, {cost}",
        "unknown": "cost unknown",
    },
}


def receipt(result: Result, language: Language) -> str:
    words, usage = _WORDS[language], result.usage
    rows = [("files", name) for name in result.files or [words["none"]]]
    rows += [("pantry", change) for change in result.pantry_changes]
    rows += [("sources", f"[{source.n}] {source.url}") for source in result.sources]
    rows += [("skipped", f"{each.url} ({each.reason})") for each in result.skipped]
    if result.claims:
        supported = Counter(claim.verdict for claim in result.claims)["supported"]
        rows.append(("claims", words["tally"].format(total=len(result.claims), supported=supported)))
        doubted = [claim for claim in result.claims if claim.verdict != "supported"]
        rows += [("doubt", f"{shorten(claim.text, 60)} {claim.url or ''}".strip()) for claim in doubted[:10]]
    cost = words["unknown"] if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    spent = words["usage"].format(
        calls=usage.model_calls, read=usage.input_tokens, written=usage.output_tokens, cost=cost
    )
    rows.append(("model", spent))
    lines = [f"  {words[label]}: {' '.join(text.split())}" for label, text in rows]
    return "\n".join([f"{words[result.status]} ({result.run_id})", *lines])
