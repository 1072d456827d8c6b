#!/usr/bin/env python3
"""Measures what --slower-than finds, and what it costs. Exits 1 if a target is missed.

Among a million requests to an event-loop server that nobody instrumented, three stalls of 200 ms
happen once each: two in requests of the same type as all others, and one outside any request. Each
must be named, with its wait, at the default budget.

The cost is measured on a saturated redis-server, as redis_overhead.py does and explains: with the
hunt and without, each beside an untraced server in the same run.
"""

import argparse
import socket
import sys
import time
from pathlib import Path
from typing import Any

from intervals import MIN_SAMPLES
from redis_overhead import CONTROL, MAX_OVERHEAD_PERCENT, TRACED, excess_percent, measure_block
from redis_rig import CONNECTIONS, Command, Server, attached, fail, free_port, running
from verdict import judge

HUNT = "--slower-than", "100ms"
STALL_US = 200_000
PAUSE_S = 1.0  # between stalls

# By the key that sets it off: its function, its wait and its sign.
STALLS = {
    "reindex": ("rebuild_index", "cpu", "slow_request"),
    "flush": ("flush_journal", "sleep", "slow_request"),
    "expire": ("expire_sessions", "cpu", "outside_request"),
}


def get(port: int, key: str) -> bool:
    """False if the server does not listen yet."""
    try:
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall(f"GET {key}\r\n".encode())
            return bool(connection.recv(64))
    except ConnectionRefusedError:
        return False


def hunt(build: Path, requests: int) -> dict[str, Any]:
    port = free_port()
    report: dict[str, Any] = {}
    load = ("redis-benchmark", "-h", "127.0.0.1", "-p", port, "-q", "-c", CONNECTIONS,
            "-n", requests, "GET", "key")
    with running(build / "bench" / "hiccups", port, "loop") as server:
        while not get(port, "key"):
            if server.poll() is not None:
                fail("the server did not start")
        with attached([build / "pythia", "attach", *HUNT], Server(server.pid, port, server),
                      report), running(*load) as client:
            for key in STALLS:
                time.sleep(PAUSE_S)
                get(port, key)
            if client.poll() is not None or client.wait():
                fail("the load failed, or ended before the stalls")
    return report


def count_named(report: dict[str, Any]) -> tuple[int, int]:
    """The stalls that it has named, each once and at its full length; and any others."""
    found = [each for each in report["findings"]
             if each["kind"] == "stall" and each["sign"] != "queued_behind"]
    named = [each for each in found
             if (each["operation"], each["wait"], each["sign"]) in STALLS.values()
             and each["count"] == 1 and each["impact_us"] > 0.95 * STALL_US]
    return len({each["operation"] for each in named}), len(found) - len(named)


def judge_hunts(build: Path, runs: int, requests: int) -> bool:
    reports = [hunt(build, requests) for _ in range(runs)]
    for finding in reports[0]["findings"]:
        print(finding["summary"])
    named, others = map(sum, zip(*map(count_named, reports)))
    print(f"{runs} runs of {requests:,} requests also had {others} other stalls.\n")
    planted = runs * len(STALLS)
    return judge("stalls named from one occurrence", named, f"all {planted}", named == planted)


def judge_cost(attach: Command, blocks: int, seconds: float) -> bool:
    print(f"\n{'redis-server':<20}{'% more CPU a request':>24}{'untraced control':>24}")
    excess = {}
    for name, flags in ("attach", ()), ("with the hunt", HUNT):
        measured = [measure_block([*attach, *flags], seconds) for _ in range(blocks)]
        excess[flags] = excess_percent(measured, TRACED)
        print(f"{name:<20}{excess[flags]!s:>24}{excess_percent(measured, CONTROL)!s:>24}")
    percent, _ = excess[HUNT]
    return judge("% more CPU a request", percent, f"at most {MAX_OVERHEAD_PERCENT}",
                 percent <= MAX_OVERHEAD_PERCENT)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--runs", type=int, default=5, help="of the hunt (default: 5)")
    parser.add_argument("--requests", type=int, default=1_000_000, help="in a run")
    parser.add_argument("--blocks", type=int, default=8, help="for the cost; 0 skips it")
    parser.add_argument("--seconds", type=float, default=3, help="of a run in a block (default: 3)")
    options = parser.parse_args()
    if 0 < options.blocks < MIN_SAMPLES:
        parser.error(f"an interval needs at least {MIN_SAMPLES} blocks")

    build = options.build.resolve()
    are_named = not options.runs or judge_hunts(build, options.runs, options.requests)
    is_cheap = not options.blocks or judge_cost([build / "pythia", "attach"], options.blocks,
                                                options.seconds)
    return 0 if are_named and is_cheap else 1


if __name__ == "__main__":
    sys.exit(main())
