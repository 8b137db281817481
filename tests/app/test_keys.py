"""A key that turns up in a page or a document goes no further."""

from loopback import page
from scripted import SEARCH_KEY
from stories import SALMON, put, saved

LEAK = f"北海道の鮭の記録を開く鍵は {SEARCH_KEY} である。"


def test_a_key_in_a_page_or_document_is_neither_stored_nor_shown(cli, web, tmp_path):
    url = web.publish("北海道の鮭", page(f"北海道の鮭 {SEARCH_KEY}", SALMON, LEAK))
    notes = put("docs/鮭.md", f"# 鮭 {SEARCH_KEY}\n\n{LEAK}").absolute()
    outcomes = [
        cli("run", "北海道の鮭を調べてa.md に保存", "--docs", "docs", "--web", "--json"),
        cli("read", url, "--fresh", "--json"),
        cli("read", notes),
        cli("verify", put("r.md", "北海道の鮭の記録を開く鍵がある。[1]\n\n[1] docs/鮭.md"), "--json"),
    ]
    assert "[key]" in saved("a.md").replace("\\", "")
    assert all("[key]" in each.out and SEARCH_KEY not in each.out + each.err for each in outcomes)
    files = [path for path in tmp_path.rglob("*") if path.is_file() and path != notes]
    tail = SEARCH_KEY.rpartition("-")[2].encode()
    assert [path.name for path in files if tail in path.read_bytes()] == []
