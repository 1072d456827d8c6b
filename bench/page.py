#!/usr/bin/env python3
"""Measures how a large trace opens and scrolls beside a small one, and what an HTML report costs
beside a plain one. Exits 1 if a target is missed."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from random import Random

from read_speed import run
from verdict import judge

MAX_OPEN_MS = 1000
MAX_FRAME_RATIO = 2.1  # of the 95th percentile to the small trace's median: one frame is dropped
MAX_REPORT_MB = 5
MAX_TIME_RATIO = 5

SMALL_SPANS, LARGE_SPANS = 10, 50_000
TRACE_COUNT = 100_000
EPOCH_US = 1_700_000_000_000_000
TIMER = Path(__file__).resolve().parents[1] / "web" / "tests" / "time_trace.js"

# The trace, the span, its parent, the service, the operation, the start and the end.
Span = tuple[int, int, int, str, str, int, int]


def word(rng: Random, length: int) -> str:
    """It has no digit and is no hexadecimal number, so it is never taken for an id."""
    return "".join(rng.choices("ghijklmnopqrstuvwxyz", k=length))


def one_trace(count: int, parent_of: Callable[[Random, int], int]) -> Iterator[Span]:
    """Children follow each other within their parent. `parent_of` gives an earlier index."""
    rng = Random(1)
    ids = [rng.getrandbits(64) for _ in range(count)]
    names = [word(rng, 12) for _ in range(40)]
    parents = [0, *(parent_of(rng, index) for index in range(1, count))]
    lengths = [rng.randint(20, 400) for _ in range(count)]
    for index in range(count - 1, 0, -1):
        lengths[parents[index]] += lengths[index] + 5
    free_us = [0] * count
    for index, parent in enumerate(parents):
        start_us = free_us[index] = free_us[parent] + 5
        if index:
            free_us[parent] = start_us + lengths[index]
        yield (1, ids[index], ids[parent] if index else 0, names[index % 5], rng.choice(names),
               start_us, start_us + lengths[index])


def requests(type_count: int, name_length: int) -> Iterator[Span]:
    """Each has four calls in turn, of which the last is sometimes slow."""
    rng = Random(1)
    types = [[word(rng, name_length) for _ in range(5)] for _ in range(type_count)]
    for index in range(TRACE_COUNT):
        trace, root = rng.getrandbits(128), rng.getrandbits(64)
        route, *calls = rng.choice(types)
        began_us = now_us = index * 10_000
        for call in calls:
            is_slow = call is calls[-1] and rng.random() < 0.1
            start_us, now_us = now_us + 5, now_us + rng.randint(400, 600) * (20 if is_slow else 1)
            yield trace, rng.getrandbits(64), root, "db", call, start_us, now_us
        yield trace, root, 0, "shop", f"GET /{route}", began_us, now_us + 5


def write_table(target: Path, spans: Iterable[Span]) -> Path:
    """A table is the cheapest to read, so it hides least."""
    with target.open("w") as out:
        out.write("trace_id,span_id,parent_id,service,operation,start_time_us,end_time_us\n")
        for trace, span, parent, service, operation, start_us, end_us in spans:
            out.write(f"{trace:032x},{span:016x},{f'{parent:016x}' if parent else ''},{service},"
                      f"{operation},{EPOCH_US + start_us},{EPOCH_US + end_us}\n")
    return target


def measure_traces(pythia: Path, scratch: Path, rounds: int) -> list[bool]:
    shapes = {
        "small": one_trace(SMALL_SPANS, lambda rng, index: 0),
        "wide": one_trace(LARGE_SPANS, lambda rng, index: 0),
        "deep": one_trace(LARGE_SPANS, lambda rng, index: index - 1),
        "bushy": one_trace(LARGE_SPANS, lambda rng, index: rng.randrange(index)),
    }
    reports = [scratch / f"{shape}.html" for shape in shapes]
    for report, spans in zip(reports, shapes.values()):
        run(pythia, "path", "--html", report, write_table(scratch / "trace.csv", spans))
    lines = subprocess.check_output(["node", str(TIMER), str(rounds), *map(str, reports)])
    results = [json.loads(line) for line in lines.splitlines()]

    def figures(report: Path, span_count: int) -> tuple[float, list[float]]:
        own = [result for result in results if result["report"] == str(report)]
        if min(result["rows"] for result in own) <= span_count:
            sys.exit(f"page: the {report.stem} trace lacks some of its rows")
        return (statistics.median(result["open_ms"] for result in own),
                [ms for result in own for ms in result["frame_ms"]])

    small_ms, small_frames = figures(reports[0], SMALL_SPANS)
    frame_ms = statistics.median(small_frames)
    print(f"{SMALL_SPANS} spans: open in {small_ms:.0f} ms, and a frame takes {frame_ms:.1f} ms")
    verdicts = []
    for report in reports[1:]:
        open_ms, frames = figures(report, LARGE_SPANS)
        ratio = statistics.quantiles(frames, n=20)[-1] / frame_ms
        print(f"{LARGE_SPANS:,} spans, {report.stem}: {open_ms / small_ms:.1f} times as long to "
              f"open; the median frame takes {statistics.median(frames):.1f} ms")
        verdicts += [
            judge("  ms to the first rows", open_ms, f"under {MAX_OPEN_MS}", open_ms < MAX_OPEN_MS),
            judge("  p95 frame, times as long", ratio, f"at most {MAX_FRAME_RATIO}",
                  ratio <= MAX_FRAME_RATIO),
        ]
    return verdicts


def measure_report(pythia: Path, name: str, source: Path, rounds: int) -> list[bool]:
    """Takes the fastest run of each. They take turns, so that a busy spell slows them alike."""
    report = source.with_suffix(".html")
    commands = [["analyze"], ["analyze", "--html", str(report)]]
    turns = [[run(pythia, *command, source, is_quiet=True) for command in commands]
             for _ in range(rounds)]
    plain, with_html = (min(runs) for runs in zip(*turns))
    size_mb = report.stat().st_size / 1e6
    ratio = with_html.wall_s / plain.wall_s
    print(f"{TRACE_COUNT:,} traces, {name}: analyzed in {plain.wall_s * 1e3:.0f} ms")
    return [
        judge("  MB of report", size_mb, f"under {MAX_REPORT_MB}", size_mb < MAX_REPORT_MB),
        judge("  --html, times as long", ratio, f"at most {MAX_TIME_RATIO}",
              ratio <= MAX_TIME_RATIO),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rounds", type=int, default=3, help="how often to repeat (default: 3)")
    options = parser.parse_args()
    pythia = options.build.resolve() / "pythia"

    with tempfile.TemporaryDirectory() as scratch:
        verdicts = measure_traces(pythia, Path(scratch), options.rounds)
        for type_count, name_length in ((10, 12), (5000, 200)):
            source = write_table(Path(scratch, "traces.csv"), requests(type_count, name_length))
            name = f"{type_count:,} types with names of {name_length} letters"
            verdicts += measure_report(pythia, name, source, options.rounds)
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
