"""CPU time of `verify --no-model` on a long report, none of whose sentences is a copy.

python benchmarks/verifying.py [PROGRAM...]
"""

import json
import re
import resource
import sys
import tempfile
from pathlib import Path

from rig.corpus import article
from rig.measuring import OUR_COMMAND, require, timed

REPORT_BYTES = 1_000_000


def write_report(folder: Path) -> int:
    """Returns the number of its sentences."""
    paragraphs: list[str] = []
    sources: list[str] = []
    while len("".join(paragraphs).encode()) < REPORT_BYTES:
        n = len(sources) + 1
        title, texts = article(n)
        (folder / f"{n}.md").write_text("\n\n".join([f"# {title}", *texts]), "utf-8")
        sources.append(f"[{n}] {n}.md")
        paragraphs += [re.sub("([^。]+。)", rf"なお、\1[{n}]", text) for text in texts]
    (folder / "report.md").write_text("\n\n".join(["# 報告", *paragraphs, "## 出典", *sources]), "utf-8")
    return "".join(paragraphs).count("。")


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main() -> None:
    for program in sys.argv[1:] or [OUR_COMMAND]:
        with tempfile.TemporaryDirectory() as name:
            sentences, before = write_report(Path(name)), cpu_seconds()
            # Exit 3 only says that a claim was flagged.
            command = ["sh", "-c", '"$0" verify report.md --no-model --json || [ $? = 3 ]', program]
            run = timed(command, Path(name), {})
        claims = json.loads(run.output)["claims"]
        require(len(claims) == sentences, f"{len(claims)} of {sentences} sentences were checked")
        supported = sum(claim["verdict"] == "supported" for claim in claims)
        print(f"{program}: {cpu_seconds() - before:.1f} s of CPU, {supported:,} of {sentences:,} sentences supported")


if __name__ == "__main__":
    main()
