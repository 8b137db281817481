"""How wall time and peak memory of whole processes grow with ten times the pages, documents and pantry rows.

    python benchmarks/scaling.py [--ours PROGRAM] [--rounds 1] [--only pages documents pantry]

The loopback services answer at once, so the time is all ours. Documents are searched without a model.
"""

import argparse
import csv
import json
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

from rig.corpus import QUESTION, article, pantry_row
from rig.measuring import OUR_COMMAND, Run, located, note, require, table, timed
from rig.services import Delays, Services, our_model

DOCUMENT_PARAGRAPHS = 3
NEEDLE = "星見台農園の名物は、瑠璃色の金平糖である。"

Runs = Iterator[tuple[str, Run]]


def hits(program: str, folder: Path, count: int) -> Runs:
    with closing(Services(count, our_model, Delays())) as services:
        run = timed([program, "research", QUESTION, "--json"], folder, services.settings)
    require(services.reported and json.loads(run.output)["claims"], f"no report from {count} hits")
    note(f"{services.pages_read} of {count} hits were read")
    yield "search hits, of which the best are read", run


def named_pages(program: str, folder: Path, count: int) -> Runs:
    with closing(Services(count, our_model, Delays())) as services:
        run = timed([program, "research", " ".join([QUESTION, *services.urls]), "--json"], folder, services.settings)
    require(services.reported and services.pages_read == count, f"{services.pages_read} of {count} pages were read")
    yield "named pages, all read", run


def documents(program: str, folder: Path, count: int) -> Runs:
    (folder / "docs").mkdir()
    for number in range(count):
        title, paragraphs = article(number, DOCUMENT_PARAGRAPHS)
        paragraphs += [NEEDLE] if number == count // 2 else []
        (folder / "docs" / f"{number}.md").write_text("\n\n".join([f"# {title}", *paragraphs]), "utf-8")
    # The repeat asks about one document in all, which shows that the index holds it.
    for label, question, expected in [("first", QUESTION, "名産品である"), ("repeat", "星見台農園の名物", NEEDLE)]:
        run = timed([program, "research", question, "--docs", "docs", "--no-model", "--json"], folder, {})
        evidence = "".join(passage["text"] for passage in json.loads(run.output)["evidence"])
        require(expected in evidence, f"the {label} question of {count} documents did not find {expected}")
        yield f"documents, {label} question", run


def pantry(program: str, folder: Path, count: int) -> Runs:
    rows = [pantry_row(number) for number in range(count)]
    with (folder / "stock.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "品名", "場所", "賞味期限", "数量"], *rows])
    run = timed([program, "pantry", "import", "stock.csv", "--json"], folder, {})
    require(json.loads(run.output)["added"] == count, f"of {count} rows: {run.output[:300]}")
    yield "pantry rows, import", run
    run = timed([program, "pantry", "list", "昆布", "--json"], folder, {})
    found = {item["id"] for item in json.loads(run.output)}
    require(found == {row[0] for row in rows if "昆布" in row[1]}, f"the search of {count} rows found the wrong items")
    yield "pantry rows, search", run


CASES: list[tuple[str, Callable[[str, Path, int], Runs], tuple[int, ...]]] = [
    ("pages", hits, (5, 50)),
    ("pages", named_pages, (3, 30)),
    ("documents", documents, (100, 1_000, 10_000)),
    ("pantry", pantry, (1_000, 10_000)),
]


def table_rows(samples: dict[str, dict[int, list[Run]]]) -> Iterator[list[str]]:
    for label, sizes in samples.items():
        before = None
        for size, runs in sizes.items():
            seconds, megabytes = median(run.seconds for run in runs), median(run.megabytes for run in runs)
            slower, larger = (f"{seconds / before[0]:.1f}×", f"{megabytes / before[1]:.1f}×") if before else ("", "")
            yield ["" if before else label, f"{size:,}", f"{seconds:.2f} s", slower, f"{megabytes:.0f} MB", larger]
            before = seconds, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--ours", default=OUR_COMMAND, metavar="PROGRAM", help="our research-agent command")
    parser.add_argument("--rounds", type=int, default=1, help="the table gives their median")
    parser.add_argument("--only", nargs="+", choices=list(dict.fromkeys(group for group, _, _ in CASES)))
    options = parser.parse_args()
    program = located(options.ours)
    require(program, f"{options.ours} is not a program")
    cases = [(case, n) for group, case, sizes in CASES if not options.only or group in options.only for n in sizes]
    samples: dict[str, dict[int, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for case, size in cases * options.rounds:
        with tempfile.TemporaryDirectory() as folder:
            for label, run in case(str(program), Path(folder), size):
                samples[label][size].append(run)
                note(f"{size:,} {label}: {run.seconds:.2f} s")
    print(table(["input", "size", "wall", "growth", "peak memory", "growth"], table_rows(samples)))


if __name__ == "__main__":
    main()
