import contextlib
import hashlib
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pdfs import page, pdf

from research_agent.documents.readers import extract
from research_agent.documents.search import index, indexing
from research_agent.documents.search.index import LocalIndex
from research_agent.errors import SetupError, ToolError
from research_agent.storage import Database
from research_agent.types import Document, Skipped

REFRESH = """
import os, pathlib, sys
from research_agent.documents.search import index, indexing
indexing._BATCH_SECONDS = 0
forget, calls = index._forget, iter(range(int(sys.argv[1]), -1, -1))
index._forget = lambda *arguments: forget(*arguments) if next(calls) else os._exit(9)
index.LocalIndex(pathlib.Path("home"), ["docs"]).refresh()
"""


def put(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def opened(*paths):
    return contextlib.closing(LocalIndex(Path("home"), paths or ["docs"]))


def search(query, *paths, limit=100):
    with opened(*paths) as local:
        local.refresh()
        return local.search(query, limit)


def test_a_passage_names_its_file_as_given_and_its_page():
    put("docs/玉ねぎ メモ.TXT", "北見では、たまねぎが24万トンとれる。".encode("cp932"))
    put("docs/年報/港.pdf", pdf(page("表紙です。"), page("網走の鮭は豊漁だった。")))
    assert [(p.url, p.page) for p in search("玉葱")] == [("docs/玉ねぎ メモ.TXT", None)]
    assert [(p.url, p.page) for p in search("鮭", "./docs/")] == [("./docs/年報/港.pdf", 2)]


def test_only_changed_files_are_read_and_deleted_ones_vanish(monkeypatch):
    for name in "abc":
        put(f"docs/{name}.txt", "鮭は10トン。")
    search("鮭")
    before = Path("docs/a.txt").stat()
    put("docs/a.txt", "鮭は20トン。")
    os.utime("docs/a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    Path("docs/b.txt").unlink()
    read, read_file = [], extract.read_file
    monkeypatch.setattr(extract, "read_file", lambda path, home: read.append(path.name) or read_file(path))
    for _ in range(2):
        assert {(p.url, p.text) for p in search("鮭")} == {
            ("docs/a.txt", "鮭は20トン。"),
            ("docs/c.txt", "鮭は10トン。"),
        }
    assert read == ["a.txt"]


def test_unreadable_files_are_named_every_time_until_mended():
    put("docs/壊れた.pdf", b"%PDF-1.4 cut off")
    put("docs/表.xlsx", b"PK")
    with opened() as local:
        for _ in range(2):
            assert [file.url for file in local.refresh()] == ["docs/壊れた.pdf", "docs/表.xlsx"]
        put("docs/壊れた.pdf", pdf(page("mended")))
        assert [file.url for file in local.refresh()] == ["docs/表.xlsx"]


def test_hidden_files_and_links_out_are_left_out():
    for name in ["docs/a.txt", "docs/.secret.txt", "docs/.git/b.txt", "docs/~$c.docx", "outside/d.txt"]:
        put(name, "鮭の話。")
    Path("docs/link.txt").symlink_to("../outside/d.txt")
    Path("docs/folder").symlink_to("../outside")
    Path("docs/loop").symlink_to(".")
    search("鮭", "outside")
    assert [p.url for p in search("鮭")] == ["docs/a.txt"]
    with opened() as local:
        assert local.document("docs/a.txt").text == "鮭の話。"
        for url in ["docs/link.txt", "docs/.secret.txt", "docs/../outside/d.txt", "docs", "", "\0"]:
            with pytest.raises(ToolError):
                local.document(url)


def test_what_is_not_read_is_named():
    for name in ["docs/a.txt", "docs/連絡.msg", "outside/b.txt", *(f"docs/{n}.mp3" for n in range(5))]:
        put(name, "鮭の話。")
    Path("docs/link.txt").symlink_to("../outside/b.txt")
    with opened() as local:
        skipped = local.refresh()
    assert [file.url for file in skipped] == ["docs/0.mp3", "docs/link.txt", "docs/連絡.msg"]
    assert "there are 5" in skipped[0].reason


def test_a_file_keeps_its_date_place_and_notes(monkeypatch):
    put("docs/a.txt", "x")
    document = Document("a", "a", "[sheet: 港]\n鮭の話。", (), "2024-04-01", ("A sheet is hidden.",))
    monkeypatch.setattr(extract, "read_file", lambda *_: document)
    assert [(p.place, p.published) for p in search("鮭")] == [("sheet 港", "2024-04-01")]
    with opened() as local:
        assert local.refresh() == [Skipped("docs/a.txt", "A sheet is hidden.", was_read=True)]
        assert local.document("docs/a.txt").notes == document.notes


def test_an_index_of_the_first_format_is_rebuilt():
    put("docs/a.html", "<p>鮭は<del>10</del>20トン。</p>")
    key = hashlib.sha256(os.fsencode(Path("docs").resolve())).hexdigest()[:24]
    status = Path("docs/a.html").stat()
    with contextlib.closing(Database(Path("home/index", f"{key}.db"), index._MIGRATIONS[:1])) as old:
        stamp = f"2 {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        old.query("INSERT INTO files VALUES (1, ?, ?, 'a', NULL)", b"a.html", stamp)
        old.query("INSERT INTO passages VALUES (1, 1, 0, NULL, '', '鮭は1020トン。')")
        old.query("INSERT INTO words (rowid, title, heading, text) VALUES (1, '', '', '鮭')")
    assert [p.text for p in search("鮭")] == ["鮭は20トン。"]


@pytest.mark.parametrize("workers_start", [True, False])
def test_many_files_are_shared_among_workers_and_keys_stay_out(monkeypatch, workers_start):
    monkeypatch.setattr(indexing, "_SHARE_BYTES", 1)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    monkeypatch.setattr(indexing, "_BATCH_SECONDS", 0)
    monkeypatch.setattr(sys, "executable", sys.executable if workers_start else "false")
    here, told, read_file = [], [], extract.read_file
    monkeypatch.setattr(extract, "read_file", lambda path, home: here.append(path.name) or read_file(path))
    for n in range(7):
        put(f"docs/{n}.txt", f"Salmon record {n or 'secret'}.")
    with contextlib.closing(LocalIndex(Path("home"), ["docs"], lambda text: text.replace("secret", "0"))) as local:
        local.refresh(lambda *counts: told.append(counts))
        assert sorted(p.text for p in local.search("salmon", 9)) == [f"Salmon record {n}." for n in range(7)]
    assert len(here) == (1 if workers_start else 7)
    assert told[-1] == (7, 7)


def test_pdfs_are_read_side_by_side_and_progress_shows_before_the_first_is_done(monkeypatch):
    monkeypatch.setattr(indexing, "_BATCH_SECONDS", 0)
    meeting, told = threading.Barrier(3, timeout=60), []
    monkeypatch.setattr(extract, "read_file", lambda *_: Document("a", "a", f"Salmon {meeting.wait()}."))
    put("docs/a.pdf", "x")
    put("docs/b.pdf", "x")
    with opened() as local:
        local.refresh(lambda done, total: told.append((done, total)) or done or meeting.wait())
    assert (told[0], told[-1]) == ((0, 2), (2, 2))


def test_overlapping_paths_give_a_passage_once():
    put("docs/a.txt", "鮭の話。")
    assert [p.url for p in search("鮭", "docs/a.txt", "docs")] == ["docs/a.txt"]


def test_a_file_name_that_is_not_unicode_is_read():
    put(os.fsdecode(b"docs/\x8d\xf8.txt"), "鮭の話。")
    assert [p.text for p in search("鮭")] == ["鮭の話。"]


def test_the_file_name_counts():
    put("docs/秋田県.txt", "うどんが名物である。")
    put("docs/香川県.txt", "うどんが名物である。")
    assert search("香川県のうどん")[0].url == "docs/香川県.txt"


@pytest.mark.parametrize(("path", "reason"), [("nowhere", "No such file"), ("docs", "no documents")])
def test_a_path_without_documents_is_a_setup_error(path, reason):
    put("docs/song.mp3", b"ID3")
    with pytest.raises(SetupError, match=reason):
        search("鮭", path)
    assert not Path("home").exists()


def test_common_words_do_not_hide_the_best_passage(monkeypatch):
    monkeypatch.setattr(index, "_MAX_SCORED_MATCHES", 20)
    monkeypatch.setattr(index, "_CANDIDATES", 5)
    for n in range(60):
        put(f"docs/{n}.txt", "鮭の記録。" if n % 2 else "昆布の記録。")
    put("docs/y.txt", "鮭と昆布の記録。")
    put("docs/z.txt", "網走の鮭の記録。")
    assert search("鮭と昆布の記録", limit=1)[0].url == "docs/y.txt"
    assert search("網走の鮭の記録", limit=1)[0].url == "docs/z.txt"


@given(st.lists(st.sampled_from(['"', "*", "NEAR(", " NOT ", "title:", "'", "-", "^", "\0"]) | st.text(max_size=4)))
def test_a_query_is_only_text(pieces):
    put("docs/a.txt", "gpt-6 was released.")
    assert [p.url for p in search("gpt-6 " + "".join(pieces))] == ["docs/a.txt"]


def test_processes_that_index_at_once_or_are_killed_leave_a_whole_index():
    for n in range(40):
        put(f"docs/{n}.txt", f"Salmon record {n}.")
    assert subprocess.run([sys.executable, "-c", REFRESH, "10"]).returncode == 9
    together = [subprocess.Popen([sys.executable, "-c", REFRESH, "1000"]) for _ in range(3)]
    assert [process.wait() for process in together] == [0, 0, 0]
    assert sorted(p.url for p in search("salmon")) == sorted(f"docs/{n}.txt" for n in range(40))
