#!/usr/bin/env python3
"""Measures a call that `pythia run` records, beside uftrace. Exits 1 if a target is missed.

The subject times bursts of calls, inside a request and outside one, where its patches are in place
but nothing is recorded. The best burst is the code's own cost, and is held against the targets; the
median adds what else the machine was doing. Every run must have recorded every call that it timed.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from verdict import judge

MAX_RECORDED_NS = 30
MAX_SHARE_OF_UFTRACE = 1 / 3
BURSTS_PER_RUN = 50

UNTRACED = "untraced"
CALL_SITE = "call-site probe"
ENTRY = "entry probe, with values"
UFTRACE = "uftrace record -P"
UFTRACE_VALUES = "uftrace record -P, with values"

Bursts = list[dict[str, float]]


def output_of(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"probe_cost: {command[0]} exited with {result.returncode}:\n{result.stderr}")
    return result.stdout


def run_subject(build: Path, *tracer: str | Path) -> Bursts:
    output = output_of(*tracer, build / "bench" / "probed_calls", str(BURSTS_PER_RUN))
    return [json.loads(line) for line in output.splitlines()]


def check_count(tracer: str, recorded: int, expected: float) -> None:
    if recorded != expected:
        sys.exit(f"probe_cost: {tracer} recorded {recorded} calls of {expected}")


def count_saved_calls(saved: Path, with_values: bool) -> int:
    spans = (span for line in saved.read_text().splitlines()
             for resource in json.loads(line)["resourceSpans"]
             for scope in resource["scopeSpans"] for span in scope["spans"])
    values = {"number", "return"} if with_values else set()
    return sum(span["name"] == "callee"
               and values <= {each["key"] for each in span.get("attributes", [])} for span in spans)


def run_pythia(build: Path, flag: str, function: str) -> Bursts:
    with tempfile.TemporaryDirectory() as scratch:
        saved, report = Path(scratch, "saved.jsonl"), Path(scratch, "report.json")
        bursts = run_subject(build, build / "pythia", "run", "--budget", "none", "--json",
                             "-o", report, "--save", saved, "--request", "request",
                             flag, function, "--")
        if dropped := json.loads(report.read_text())["instrumentation"]["dropped"]:
            sys.exit(f"probe_cost: Pythia dropped {dropped} records; is the machine busy?")
        check_count("Pythia", count_saved_calls(saved, with_values=flag == "--probe"),
                    sum(burst["calls"] for burst in bursts))
    return bursts


def run_uftrace(build: Path, *flags: str) -> Bursts:
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        bursts = run_subject(build, "uftrace", "record", "-d", data, "--no-libcall", "--no-event",
                             "-P", "^callee$", *flags)
        rows = output_of("uftrace", "report", "-d", data, "-f", "call").splitlines()
    # It knows no requests, and so records the bursts outside them too.
    check_count("uftrace", sum(int(row.split()[0]) for row in rows if row.endswith(" callee")),
                2 * sum(burst["calls"] for burst in bursts))
    return bursts


def measure(build: Path, rounds: int) -> dict[str, Bursts]:
    """The tracers take turns, so that a busy spell slows them alike."""
    runners: dict[str, Callable[[], Bursts]] = {
        UNTRACED: partial(run_subject, build),
        CALL_SITE: partial(run_pythia, build, "--probe-calls-in", "make_calls"),
        ENTRY: partial(run_pythia, build, "--probe", "callee"),
        UFTRACE: partial(run_uftrace, build),
        UFTRACE_VALUES: partial(run_uftrace, build, "-A", "callee@arg1", "-R", "callee@retval"),
    }
    bursts: dict[str, Bursts] = {name: [] for name in runners}
    for _ in range(rounds):
        for name, run in runners.items():
            bursts[name] += run()
    return bursts


def print_row(name: str, bursts: Bursts, column: str = "inside") -> float:
    times_ns = [burst[column] for burst in bursts]
    print(f"{name:<40}{min(times_ns):>10.1f}{statistics.median(times_ns):>12.1f}")
    return min(times_ns)


def report(bursts: dict[str, Bursts]) -> bool:
    print(f"{'per call, with the loop':<40}{'best ns':>10}{'median ns':>12}")
    print_row("two clock reads", bursts[UNTRACED], "clock")
    best_ns = {name: print_row(name, each) for name, each in bursts.items()}
    for probe in CALL_SITE, ENTRY:
        print_row(f"{probe}, not recorded", bursts[probe], "outside")
    print()

    verdicts = []
    for probe in CALL_SITE, ENTRY:
        share = best_ns[probe] / best_ns[UFTRACE]
        verdicts += [
            judge(f"{probe}: ns", best_ns[probe], f"at most {MAX_RECORDED_NS}",
                  best_ns[probe] <= MAX_RECORDED_NS),
            judge(f"{probe}: over uftrace", share, f"at most {MAX_SHARE_OF_UFTRACE:.2f}",
                  share <= MAX_SHARE_OF_UFTRACE),
        ]
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rounds", type=int, default=5, help="how often to repeat (default: 5)")
    options = parser.parse_args()
    return 0 if report(measure(options.build.resolve(), options.rounds)) else 1


if __name__ == "__main__":
    sys.exit(main())
