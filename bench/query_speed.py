#!/usr/bin/env python3
"""Measures `pythia query` beside `pythia analyze` on the same files. Exits 1 if it is too slow."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from random import Random

from read_speed import DEFAULT_CORPUS, join_traces, run
from verdict import judge

MAX_RATIO = 1.5
HOTROD_COPIES = 3
SPAN_COUNT = 400_000

HOTROD_QUERIES = {
    "all spans": "From s In * GroupBy s.service, s.tracepoint "
                 "Select s.service, s.tracepoint, COUNT, P99(s.duration)",
    "First": 'From g In GetDriver Join r In First("HTTP GET /dispatch") On r -> g '
             "GroupBy r.http.url Select r.http.url, SUM(g.duration)",
    "all pairs": "From b In * Join a In * On a -> b GroupBy a.service, b.service",
}
LOOP_QUERIES = {
    "all spans": "From s In * GroupBy s.tracepoint Select s.tracepoint, COUNT, P99(s.duration)",
    "MostRecent": "From b In read Join a In MostRecent(read) On a -> b "
                  "Select AVERAGE(b.timestamp - a.timestamp)",
    "all pairs": "From b In read Join a In read On a -> b GroupBy b.service "
                 "Select b.service, COUNT, SUM(a.duration)",
}


def write_loops(target: Path, length: int) -> None:
    """Requests of `length` calls each. A table is the cheapest to read, so it hides least."""
    rng = Random(1)
    now_us = 1_700_000_000_000_000
    with target.open("w") as out:
        out.write("trace_id,span_id,parent_id,service,operation,start_time_us,end_time_us\n")
        for trace in range(1, SPAN_COUNT // length + 1):
            began_us = now_us
            for span in range(2, length + 2):
                start_us, now_us = now_us + 5, now_us + rng.randint(90, 110)
                out.write(f"{trace:x},{span:x},1,disk,read,{start_us},{now_us}\n")
            out.write(f"{trace:x},1,,disk,request,{began_us},{now_us + 5}\n")


def measure(pythia: Path, name: str, source: Path, queries: dict[str, str], rounds: int) -> bool:
    """Takes the fastest run of each. They take turns, so that a busy spell slows them alike."""
    commands = [["analyze"], *(["query", text] for text in queries.values())]
    turns = [[run(pythia, *command, "--json", source) for command in commands]
             for _ in range(rounds)]
    baseline, *fastest = (min(runs) for runs in zip(*turns))
    spans = json.loads(baseline.output)["spans"]
    print(f"{name}: {spans:,} spans, analyzed in {baseline.wall_s * 1e3:.0f} ms")

    verdicts = []
    for label, result in zip(queries, fastest):
        answer = json.loads(result.output)
        if not answer["rows"] or answer["overflow"]:
            sys.exit(f"query_speed: {label} gave no whole answer on {name}")
        ratio = result.wall_s / baseline.wall_s
        verdicts.append(judge(f"  {label}, times as long", ratio, f"at most {MAX_RATIO}",
                              ratio <= MAX_RATIO))
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--corpus", type=Path,
                        default=DEFAULT_CORPUS,
                        help="the folder that holds jaeger/hotrod/*.zst (or set PYTHIA_CORPUS)")
    parser.add_argument("--rounds", type=int, default=5, help="how often to repeat (default: 5)")
    options = parser.parse_args()
    pythia = options.build.resolve() / "pythia"

    verdicts = []
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "traces")
        for length in (10, 10_000):
            write_loops(source, length)
            verdicts.append(measure(pythia, f"Loops of {length:,} calls", source, LOOP_QUERIES,
                                    options.rounds))
        hotrod = sorted((options.corpus / "jaeger" / "hotrod").glob("*.zst"))
        if hotrod:
            join_traces(hotrod, HOTROD_COPIES, source)
            verdicts.append(measure(pythia, "HotROD", source, HOTROD_QUERIES, options.rounds))
        else:
            print("HotROD: skipped; name the corpus with --corpus FOLDER")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
