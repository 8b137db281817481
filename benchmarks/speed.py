"""Us and the peers as whole processes, on the same loopback services, each run with an empty home.

    python benchmarks/speed.py [--gpt-researcher PYTHON] [--smolagents PYTHON] [--chart FILE]

The peers' environments hold gpt-researcher==0.16.1 (Python 3.12) and smolagents[openai,toolkit]==1.26.*.
The benchmark moves itself into a network namespace that has only loopback, so it needs Linux, `unshare` and `ip`.
Prompt characters include tool and reply schemas. Installed size is the whole of an environment's site-packages,
so give --ours a fresh install.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

from rig.chart import Bar, bar_chart
from rig.jobs import JOBS, SAVED, TASK, Job
from rig.measuring import OUR_COMMAND, located, note, require, table, timed
from rig.services import OPENING, Delays, Services

# Our `research` picks the best of the hits; the peers read them all.
OUR_LEAST_PAGES = 8


class Figures(NamedTuple):
    seconds: float
    megabytes: float
    calls: float = 0
    characters: float = 0
    pages_read: float = 0
    first_words: float = 0
    after_writing: float = 0  # as a share of the time until the last word was written


def start_up(job: Job, program: Path, folder: Path) -> Figures:
    if job.name == "pantry":
        timed([str(program), "pantry", "add", job.shows, "3"], folder, {})
    run = timed([str(program.with_name(job.sibling or program.name)), *job.arguments], folder, {})
    require(job.shows in run.output, f"{job.name} did not print {job.shows}")
    return Figures(run.seconds, run.megabytes)


def measure(job: Job, program: Path, pages: int, delays: Delays) -> Figures:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if job.script is None:
            return start_up(job, program, folder)
        with closing(Services(pages, job.script, delays)) as services:
            arguments = [argument.replace("{pages}", str(pages)) for argument in job.arguments]
            run = timed([str(program), *arguments], folder, services.settings, OPENING)
        check_work(job, pages, services, run.output, folder)
    sizes = services.prompt_sizes
    counts, after_writing = (
        (len(sizes), sum(sizes), services.pages_read),
        run.seconds / (services.written_at - run.began) - 1,
    )
    return Figures(run.seconds, run.megabytes, *counts, run.first_words, after_writing)


def check_work(job: Job, pages: int, services: Services, output: str, folder: Path) -> None:
    """Pages were fetched, their text reached the model, and what it wrote reached the user."""
    least = min(pages, OUR_LEAST_PAGES) if job.side == "ours" else pages
    require(services.pages_read >= least, f"{job.name} read {services.pages_read} of {pages} pages")
    require(services.reported, f"{job.name} showed the model no text of the pages")
    report = output
    if job.side == "ours":
        result = json.loads(output)
        report, ways = result["answer"], {claim["checked_by"] for claim in result["claims"] if claim["quote"]}
        judged = all(claim["verdict"] == "supported" for claim in result["claims"]) and ways == {"model"}
        require(judged or job.name == "quick", f"{job.name} did not have its report judged: {result['claims']}")
    if TASK in job.arguments:
        report = "".join(path.read_text("utf-8") for path in folder.rglob(SAVED))
    require(all(sentence in report for sentence in services.reported), f"{job.name} lost the report: {report[:500]!r}")


@cache
def installed_size(environment: Path) -> str:
    folders = {path.resolve() for path in environment.glob("lib/python3*/site-packages")}
    if not folders:
        return ""
    return f"{int(subprocess.check_output(['du', '-smc', *folders]).split()[-2]):,} MB"


def report_table(results: dict[Job, Figures], pages: int, programs: dict[str, Path]) -> str:
    peer = next((figures for job, figures in results.items() if job.side == "gpt_researcher"), None)
    rows = []
    for job, figures in results.items():
        environment = programs[job.side].parents[1]
        waits = [
            f"{getattr(figures, name):.1f} s"
            + (f" ({getattr(figures, name) / getattr(peer, name):.2f}×)" if peer else "")
            for name in ("seconds", "first_words")
        ]
        counts = [f"{count:,.0f}" for count in (figures.calls, figures.characters, figures.pages_read)]
        sizes = [f"{figures.megabytes:.0f} MB", installed_size(environment)]
        rows.append([job.label, *waits, f"{figures.after_writing:.0%}", *counts, *sizes])
    timings = ["finished", "first words", "after writing"]
    counted = ["model calls", "prompt characters", "pages read"]
    return table([f"{pages} pages", *timings, *counted, "peak memory", "installed"], rows)


def start_up_table(results: dict[Job, Figures]) -> str:
    rows = [[job.label, f"{each.seconds:.2f} s", f"{each.megabytes:.0f} MB"] for job, each in results.items()]
    return table(["start-up", "wall", "peak memory"], rows)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--ours", default=OUR_COMMAND, metavar="PROGRAM", help="our research-agent command")
    parser.add_argument("--gpt-researcher", default="", metavar="PYTHON")
    parser.add_argument("--smolagents", default="", metavar="PYTHON")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--pages", type=int, nargs="+", default=[8])
    parser.add_argument("--only", nargs="+", choices=[job.name for job in JOBS])
    parser.add_argument("--robots-seconds", type=float, default=0.0, help="delay of robots.txt, which only we ask for")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="write the wall times as an SVG")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if min(options.rounds, *options.pages) < 1:
        parser.error("--rounds and --pages start at 1")
    return options


def isolate() -> None:
    require(located("unshare") and located("ip"), "install util-linux and iproute2, which keep the peers offline")
    unshare = ["unshare", "-rn" if os.geteuid() else "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    os.execvp("unshare", [*unshare, sys.executable, *sys.argv, "--isolated"])


def find_programs(options: argparse.Namespace, jobs: list[Job]) -> dict[str, Path]:
    programs = {}
    for side in dict.fromkeys(job.side for job in jobs):
        if program := located(getattr(options, side)):
            programs[side] = program
        else:
            note(f"Skipped: --{side.replace('_', '-')} names no program.")
    require(programs, "there is nothing to run")
    return programs


def main() -> None:
    options = parse_options()
    if not options.isolated:
        isolate()
    jobs = [job for job in JOBS if not options.only or job.name in options.only]
    programs = find_programs(options, jobs)
    delays = Delays(first_token=0.5, token=1 / 80, search=0.3, page=0.5, robots=options.robots_seconds)
    # Start-up jobs stand under 0 pages.
    cases = [
        (pages, job)
        for pages in [*options.pages, 0]
        for job in jobs
        if job.side in programs and bool(pages) == bool(job.script)
    ]
    samples: dict[tuple[int, Job], list[Figures]] = defaultdict(list)
    for number in range(1, options.rounds + 1):
        for pages, job in cases:
            samples[pages, job].append(figures := measure(job, programs[job.side], pages, delays))
            note(f"round {number}, {pages} pages, {job.name}: {figures.seconds:.2f} s")

    results: dict[int, dict[Job, Figures]] = defaultdict(dict)
    for (pages, job), runs in samples.items():
        results[pages][job] = Figures(*map(median, zip(*runs, strict=True)))
    waits = ", ".join(f"{service} {seconds:g} s" for service, seconds in vars(delays).items())
    print(f"Median of {options.rounds} on {os.cpu_count()} cores; {waits}.")
    bars = {}
    for pages, group in results.items():
        print(f"\n{report_table(group, pages, programs) if pages else start_up_table(group)}")
        if pages:
            bars[f"{pages} pages"] = [
                Bar(job.label.replace("`", ""), figures.seconds, job.side == "ours") for job, figures in group.items()
            ]
    if options.chart:
        require(bars, "start-up jobs alone make no chart")
        options.chart.write_text(bar_chart(bars), "utf-8")


if __name__ == "__main__":
    main()
