#!/usr/bin/env python3
"""Measures what `pythia attach` costs a saturated redis-server. Exits 1 if a target is missed.

A difference of 1% is far below what a machine drifts by, so three servers take turns of a few
milliseconds: a baseline, a traced one, and an untraced control. They share one core with their
clients, as batch tasks. So a server always wakes to a request on every connection, which is when a
request is cheapest, and a slower server cannot gain from larger batches. Pythia has another core.

Equal processes differ too, by where their memory lies. So a block starts fresh servers and gives
each of them each role once. Blocks are independent, and the intervals are Student's over them.

A server gets about a sixth of the core, while Pythia records as many requests a second as it would
of one with a whole core. So the figure errs high; `--budget 0.17%` makes up for that.

Pauses are measured apart, on one server that is scheduled as usual: among batch tasks, a stopped
thread would mostly be waiting for its turn.
"""

import argparse
import json
import math
import os
import re
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verdict import judge

MAX_OVERHEAD_PERCENT = 1
MAX_PAUSE_MS = 10

ROLES = BASELINE, TRACED, CONTROL = range(3)
CONNECTIONS = 50
PAUSE_RUNS = 10
TURN_S = 0.01
SETTLE_S = 2.0  # for Pythia to find its sampling rate, and to go once round its ring
GIVE_UP_S = 10

Command = Sequence[object]


@dataclass
class Server:
    pid: int
    port: int
    client: subprocess.Popen[str]


@dataclass
class Run:
    request_ns: list[float]  # of CPU time, by role
    requests_per_s: float  # of the traced server
    recorded_per_s: float
    pythia_cores: float
    pythia_peak_bytes: int
    has_searched: bool  # for the cause of some slow requests, which a busy machine brings about


@contextmanager
def running(*command: object) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def ask(port: int, command: str) -> str:
    """Waits for a server that is still starting."""
    deadline = time.monotonic() + GIVE_UP_S
    while time.monotonic() < deadline:
        try:
            with socket.create_connection(("127.0.0.1", port), GIVE_UP_S) as connection:
                connection.sendall(f"{command}\r\nQUIT\r\n".encode())
                return connection.makefile().read()
        except ConnectionRefusedError:
            time.sleep(0.01)
    sys.exit(f"redis_overhead: no redis-server answers on port {port}")


@contextmanager
def saturated_server(launcher: Command = ()) -> Iterator[Server]:
    port = free_port()
    with running(*launcher, "redis-server", "--bind", "127.0.0.1", "--port", port,
                 "--save", "") as server:
        ask(port, "SET key value")
        with running(*launcher, "redis-benchmark", "-h", "127.0.0.1", "-p", port, "-q", "-l",
                     "-c", CONNECTIONS, "-n", 10_000_000, "GET", "key") as client:
            yield Server(server.pid, port, client)


def take_turns(servers: list[Server], seconds: float) -> None:
    """Lets one client run at a time, and leaves them all stopped."""
    for server in servers:
        server.client.send_signal(signal.SIGSTOP)
    for server in servers * round(seconds / TURN_S / len(servers)):
        server.client.send_signal(signal.SIGCONT)
        time.sleep(TURN_S)
        server.client.send_signal(signal.SIGSTOP)


@contextmanager
def attached(attach: Command, server: Server, report: dict[str, Any]) -> Iterator[int]:
    """Gives Pythia's process id, and fills in its report afterwards."""
    with tempfile.NamedTemporaryFile() as output, \
            running(*attach, "--json", "-o", output.name, server.pid) as tracer:
        assert tracer.stderr
        if not (line := tracer.stderr.readline()).startswith("attached"):
            sys.exit(f"redis_overhead: {line}")
        yield tracer.pid
        tracer.send_signal(signal.SIGINT)
        _, log = tracer.communicate()
        if tracer.returncode:
            sys.exit(f"redis_overhead: Pythia exited with {tracer.returncode}:\n{log}")
        report.update(json.loads(Path(output.name).read_text()))
    if not report["traces"]:
        sys.exit("redis_overhead: Pythia recorded no request")


def numbers_in(text: str) -> dict[str, float]:
    return {key: float(value) for key, value in re.findall(r"(\w+):\s*(\d+\.?\d*)\s", text)}


def read_usage(server: Server) -> tuple[float, float]:
    """Its seconds of CPU and its requests so far, as of one moment."""
    info = numbers_in(ask(server.port, "INFO cpu stats"))
    return info["used_cpu_sys"] + info["used_cpu_user"], info["total_commands_processed"]


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def measure_run(attach: Command, servers: list[Server], seconds: float) -> Run:
    report: dict[str, Any] = {}
    with attached(attach, servers[TRACED], report) as tracer:
        take_turns(servers, SETTLE_S)
        before, tracer_before_s = list(map(read_usage, servers)), cpu_seconds(tracer)
        take_turns(servers, seconds)
        after, tracer_after_s = list(map(read_usage, servers)), cpu_seconds(tracer)
        peak_kb = numbers_in(Path(f"/proc/{tracer}/status").read_text())["VmHWM"]

    used = [(end[0] - start[0], end[1] - start[1]) for start, end in zip(before, after)]
    if not all(requests > CONNECTIONS for _, requests in used):
        sys.exit("redis_overhead: redis-benchmark left a server idle")
    return Run(request_ns=[cpu_s / requests * 1e9 for cpu_s, requests in used],
               requests_per_s=used[TRACED][1] / seconds,
               recorded_per_s=report["traces"] / (SETTLE_S + seconds),
               pythia_cores=(tracer_after_s - tracer_before_s) / seconds,
               pythia_peak_bytes=int(peak_kb) * 1024,
               has_searched=bool(report["instrumentation"]["lineage"]))


def measure_block(attach: Command, seconds: float) -> list[Run]:
    cores = sorted(os.sched_getaffinity(0))
    batch = "taskset", "--cpu-list", cores[-1], "chrt", "--batch", 0
    attach = "taskset", "--cpu-list", cores[0], *attach
    with ExitStack() as stack:
        servers = [stack.enter_context(saturated_server(batch)) for _ in ROLES]
        runs = [measure_run(attach, servers[turn:] + servers[:turn], seconds) for turn in ROLES]
    return runs


def measure_pause_ms(attach: Command) -> float:
    """On a fresh server, since the first attach also loads the library."""
    report: dict[str, Any] = {}
    with saturated_server() as server, attached(attach, server, report):
        time.sleep(SETTLE_S)
    return float(report["instrumentation"]["longest_pause_us"]) / 1000


def student_t95(freedom: int) -> float:
    """By its series around the normal quantile, which is within 1% from four degrees on."""
    z = statistics.NormalDist().inv_cdf(0.975)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def excess_percent(blocks: list[list[Run]], role: int) -> tuple[float, float]:
    """Over the baseline, and the half width of its 95% interval."""
    ratios = [statistics.geometric_mean(run.request_ns[role] / run.request_ns[BASELINE]
                                        for run in block) for block in blocks]
    error = statistics.stdev(ratios) / math.sqrt(len(ratios))
    return 100 * (statistics.mean(ratios) - 1), 100 * student_t95(len(ratios) - 1) * error


def print_servers(blocks: list[list[Run]]) -> None:
    print(f"{'server':<20}{'CPU ns a request':>18}{'more, with 95% interval':>30}")
    for role, name in enumerate(["untraced", "traced", "untraced control"]):
        request_ns = statistics.mean(run.request_ns[role] for block in blocks for run in block)
        excess, margin = excess_percent(blocks, role)
        interval = f"{excess:+.2f}% ({excess - margin:+.2f} to {excess + margin:+.2f})"
        print(f"{name:<20}{request_ns:>18.0f}{'' if role == BASELINE else interval:>30}".rstrip())


def print_pythia(runs: list[Run]) -> None:
    print(f"Pythia recorded {statistics.mean(run.recorded_per_s for run in runs):,.0f} of "
          f"{statistics.mean(run.requests_per_s for run in runs):,.0f} requests a second, with "
          f"{statistics.mean(run.pythia_cores for run in runs):.1%} of a core and at most "
          f"{max(run.pythia_peak_bytes for run in runs) / 1e6:.0f} MB.")
    print(f"It searched for the cause of slow requests in {sum(run.has_searched for run in runs)} "
          f"of {len(runs)} runs.")


def print_report(blocks: list[list[Run]], pauses_ms: list[float]) -> bool:
    print_servers(blocks)
    print_pythia([run for block in blocks for run in block])
    print(f"An attach's longest pause was {statistics.median(pauses_ms):.1f} ms in the median.")
    print()

    excess, margin = excess_percent(blocks, TRACED)
    if abs(excess - MAX_OVERHEAD_PERCENT) < margin:
        print("The interval holds the target, so this run does not settle it; try more --blocks.")
    return all([
        judge("% more CPU a request", excess, f"at most {MAX_OVERHEAD_PERCENT}",
              excess <= MAX_OVERHEAD_PERCENT),
        judge(f"longest pause in {len(pauses_ms)} attaches, ms", max(pauses_ms),
              f"at most {MAX_PAUSE_MS}", max(pauses_ms) <= MAX_PAUSE_MS),
    ])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--blocks", type=int, default=8, help="of three runs (default: 8)")
    parser.add_argument("--seconds", type=float, default=3, help="of a run (default: 3)")
    parser.add_argument("--budget", help="for Pythia, in place of its default")
    options = parser.parse_args()
    if options.blocks < 5:
        parser.error("an interval needs at least 5 blocks")

    attach = [options.build.resolve() / "pythia", "attach"]
    attach += ["--budget", options.budget] if options.budget else []
    blocks = [measure_block(attach, options.seconds) for _ in range(options.blocks)]
    pauses_ms = [measure_pause_ms(attach) for _ in range(PAUSE_RUNS)]
    return 0 if print_report(blocks, pauses_ms) else 1


if __name__ == "__main__":
    sys.exit(main())
