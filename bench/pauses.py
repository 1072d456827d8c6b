#!/usr/bin/env python3
"""Measures how long `pythia attach` stops the threads of a saturated redis-server, with and without
other work on every core. Exits 1 if a pause misses the target.

Each attach is to a fresh server, since only the first loads the library. The pauses are those of
the audit log. Root is measured both with its right to real-time priority and without, which is
how other users fare.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from redis_rig import Command, attached, running, saturated_server
from verdict import judge

MAX_PAUSE_MS = 10
ATTACHED_S = 0.3
STEPS = "loading", "patching", "detaching"
WITHOUT_PRIORITY = "setpriv", "--bounding-set", "-sys_nice"

Pauses = dict[str, float]  # the longest of each step, in ms


@contextmanager
def hogs(per_core: int) -> Iterator[None]:
    with ExitStack() as stack:
        for core in sorted(os.sched_getaffinity(0)) * per_core:
            stack.enter_context(running("taskset", "--cpu-list", core,
                                        "sh", "-c", "while :; do :; done"))
        yield


def read_pauses(log: Path) -> Pauses:
    """A pause to edit code is followed by its edits. One with none, where some thread was too late,
    counts for the next that has."""
    longest = dict.fromkeys(STEPS, 0.0)
    steps = {"enter": "loading", "patch": "patching", "restore": "detaching"}
    pending_ms = 0.0
    for entry in map(json.loads, log.read_text().splitlines()):
        if entry["event"] == "pause" and entry["purpose"] != "sample_stack":
            pending_ms = max(pending_ms, entry["duration_us"] / 1000)
        elif step := steps.get(entry["event"]):
            longest[step] = max(longest[step], pending_ms)
            pending_ms = 0
    return longest


def measure_attach(pythia: Command) -> Pauses:
    with tempfile.NamedTemporaryFile() as log, saturated_server() as server:
        with attached([*pythia, "attach", "--audit-log", log.name], server, {}):
            time.sleep(ATTACHED_S)
        return read_pauses(Path(log.name))


def measure_case(name: str, pythia: Command, hogs_per_core: int, count: int) -> float:
    """Prints a row, and returns its longest pause."""
    with hogs(hogs_per_core):
        runs = [measure_attach(pythia) for _ in range(count)]
    columns = [[run[step] for run in runs] for step in STEPS]
    print(f"{name:<28}" + "".join(f"{statistics.median(column):>10.1f}{max(column):>7.1f}"
                                  for column in columns), flush=True)
    return max(max(column) for column in columns)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--runs", type=int, default=20, help="of each case (default: 20)")
    parser.add_argument("--hogs", type=int, default=2, help="on each busy core (default: 2)")
    options = parser.parse_args()

    pythia = [options.build.resolve() / "pythia"]
    users: dict[str, Command] = {"no priority": pythia}
    if os.geteuid() == 0:
        users = {"root": pythia, "no priority": [*WITHOUT_PRIORITY, *pythia]}

    print(f"{'ms: median, longest':<28}" + "".join(f"{step:>17}" for step in STEPS))
    longest_ms = {}
    for user, command in users.items():
        for load, hogs_per_core in ("idle", 0), ("busy", options.hogs):
            name = f"{user}, {load}"
            longest_ms[name] = measure_case(name, command, hogs_per_core, options.runs)
    print()
    verdicts = [judge(f"longest pause, ms: {name}", pause_ms, f"at most {MAX_PAUSE_MS}",
                      pause_ms <= MAX_PAUSE_MS) for name, pause_ms in longest_ms.items()]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
