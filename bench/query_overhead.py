#!/usr/bin/env python3
"""Measures what the join query costs the Hadoop example. Exits 1 if the target is missed.

Three clusters do the same work at the same time, so that they meet the same machine: one under the
query, one alone, and a control that is alone too. Each is saturated, so its CPU time is its speed.
A fourth keeps the machine as busy for the one that ends last.
"""

import argparse
import os
import random
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from intervals import MIN_SAMPLES, mean_interval
from verdict import judge

MAX_SLOWDOWN = 1
ENDLESS = 1_000_000
QUERY = """From incr In DataNodeMetrics.incrBytesRead
Join client In First(ClientProtocols) On client -> incr
GroupBy client.procName
Select client.procName, SUM(incr.delta)"""


class Usage(NamedTuple):
    cluster_s: float
    rest_s: float  # of Pythia itself


def start(build: Path, rounds: int, is_queried: bool) -> subprocess.Popen[str]:
    cluster = ["bash", "-c", '"$0" "$1" >/dev/null && times', f"{build}/examples/hadoop/hadoop",
               str(rounds)]
    pythia = [f"{build}/pythia", "query", QUERY, "-o", os.devnull, "--"] if is_queried else []
    return subprocess.Popen([*pythia, *cluster], stdout=subprocess.PIPE, text=True,
                            env={**os.environ, "LC_ALL": "C"})


def finish(process: subprocess.Popen[str]) -> Usage:
    with process:
        assert process.stdout
        times = re.findall(r"(\d+)m([\d.]+)s", process.stdout.read())
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{process.args!r} failed")
    cluster_s = sum(60 * int(minutes) + float(seconds) for minutes, seconds in times)
    return Usage(cluster_s, usage.ru_utime + usage.ru_stime - cluster_s)


def measure(build: Path, rounds: int) -> dict[str, Usage]:
    roles = random.sample(["queried", "alone", "control"], 3)
    processes = {role: start(build, rounds, role == "queried") for role in roles}
    return {role: finish(process) for role, process in processes.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--runs", type=int, default=12)
    parser.add_argument("--rounds", type=int, default=50, help="of each client, in a run")
    options = parser.parse_args()
    with subprocess.Popen([options.build / "examples/hadoop/hadoop", str(ENDLESS)],
                          stderr=subprocess.DEVNULL) as filler:
        try:
            runs = [measure(options.build, options.rounds)
                    for _ in range(max(options.runs, MIN_SAMPLES))]
        finally:
            filler.terminate()

    queried, control = (
        mean_interval([100 * (run[role].cluster_s / run["alone"].cluster_s - 1) for run in runs])
        for role in ("queried", "control"))
    own = mean_interval([100 * run["queried"].rest_s / run["alone"].cluster_s for run in runs])
    print(f"more CPU time under the query {queried}, in the control {control}\n"
          f"Pythia itself, as a share of the cluster's {own}")
    is_met = queried.mean <= MAX_SLOWDOWN
    return 0 if judge("slowdown, %", queried.mean, f"at most {MAX_SLOWDOWN}", is_met) else 1


if __name__ == "__main__":
    sys.exit(main())
