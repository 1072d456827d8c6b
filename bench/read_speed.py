#!/usr/bin/env python3
"""Measures `pythia analyze` on a large Jaeger file beside jq. Exits 1 if a target is missed."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from verdict import judge

MIN_SPEED_UP = 25
MAX_MEMORY_PER_BYTE = 1
GROWTH = 10
MAX_SLOWDOWN = 12

RUNS_PER_ROUND = 5  # of the short command, which noise disturbs most
DEFAULT_CORPUS = Path(os.environ.get("PYTHIA_CORPUS", Path(__file__).parents[1] / "corpus"))
TRACE_ID = re.compile(r'("traceID":")([0-9a-f]+)')


@dataclass(order=True)
class Run:
    wall_s: float
    cpu_s: float
    peak_bytes: int
    output: bytes


def join_traces(sources: Sequence[Path], copies: int, target: Path) -> None:
    """Writes one Jaeger document. Each copy of a trace has an id of its own, of the same length."""
    traces = [json.dumps(trace, separators=(",", ":")) for source in sources
              for trace in json.loads(subprocess.check_output(["zstd", "-dc", source]))["data"]]
    parts = TRACE_ID.split(",".join(traces))
    ids = parts[2::3]
    with target.open("w") as out:
        for copy in range(copies):
            parts[2::3] = [f"{int(text, 16) ^ copy:0{len(text)}x}" for text in ids]
            out.write("," if copy else '{"data":[')
            out.writelines(parts)
        out.write("]}")
        out.flush()
        os.fsync(out.fileno())  # or writing it back would compete with what is measured


def run(*command: str | Path, is_quiet: bool = False) -> Run:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=output,
                                 stderr=subprocess.DEVNULL if is_quiet else None)
        _, status, usage = os.wait4(child.pid, 0)
        wall_s = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            sys.exit(f"read_speed: {command[0]} exited with {child.returncode}")
        output.seek(0)
        return Run(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, output.read())


def measure(pythia: Path, small: Path, large: Path, rounds: int) -> tuple[Run, Run, Run]:
    """The fastest run of each. They take turns, so that a busy spell slows them alike."""
    jq, once, tenfold = [], [], []
    for _ in range(rounds):
        jq.append(run("jq", ".data|length", small))
        once += [run(pythia, "analyze", "--json", small) for _ in range(RUNS_PER_ROUND)]
        tenfold.append(run(pythia, "analyze", "--json", large))

    counted = [json.loads(runs[0].output)["traces"] for runs in (once, tenfold)]
    if counted != [int(jq[0].output), GROWTH * int(jq[0].output)]:
        sys.exit(f"read_speed: jq counted {int(jq[0].output)} traces, but Pythia {counted}")
    return min(jq), min(once), min(tenfold)


def print_run(name: str, source: Path, result: Run) -> None:
    print(f"{name:<20}{source.stat().st_size / 1e6:>10.0f}{result.wall_s * 1e3:>10.0f}"
          f"{result.cpu_s * 1e3:>10.0f}{result.peak_bytes / 1e6:>10.0f}")


def report(pythia: Path, small: Path, large: Path, rounds: int) -> bool:
    jq, once, tenfold = measure(pythia, small, large, rounds)
    print(f"{'':<20}{'input MB':>10}{'wall ms':>10}{'CPU ms':>10}{'peak MB':>10}")
    print_run("jq '.data|length'", small, jq)
    print_run("pythia analyze", small, once)
    print_run("pythia analyze", large, tenfold)
    print()

    speed_up = jq.wall_s / once.wall_s
    memory = once.peak_bytes / small.stat().st_size
    slowdown = tenfold.wall_s / once.wall_s
    return all([
        judge("times as fast as jq", speed_up, f"at least {MIN_SPEED_UP}",
              speed_up >= MIN_SPEED_UP),
        judge("peak memory over file size", memory, f"below {MAX_MEMORY_PER_BYTE}",
              memory < MAX_MEMORY_PER_BYTE),
        judge(f"times as long for {GROWTH} times the input", slowdown, f"at most {MAX_SLOWDOWN}",
              slowdown <= MAX_SLOWDOWN),
    ])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--corpus", type=Path,
                        default=DEFAULT_CORPUS,
                        help="the folder that holds jaeger/hotrod/*.zst (or set PYTHIA_CORPUS)")
    parser.add_argument("--rounds", type=int, default=5, help="how often to repeat (default: 5)")
    options = parser.parse_args()

    hotrod = options.corpus / "jaeger" / "hotrod"
    sources = sorted(hotrod.glob("*.zst"))
    if not sources:
        print(f"read_speed: skipped: there are no HotROD traces in {hotrod}; "
              "name the corpus with --corpus FOLDER")
        return 0

    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small.json"), Path(scratch, "large.json")
        # In another process, since a child's peak memory starts from that of its parent.
        with ProcessPoolExecutor(1) as pool:
            list(pool.map(join_traces, [sources] * 2, [1, GROWTH], [small, large]))
        return 0 if report(options.build.resolve() / "pythia", small, large, options.rounds) else 1


if __name__ == "__main__":
    sys.exit(main())
