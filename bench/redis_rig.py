"""Saturated copies of redis-server that take turns, and what a request costs each of them."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from usage import cpu_seconds

CONNECTIONS = 50
BARELY = 0.02  # of the time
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
    request_ns: list[float]  # of CPU time, by server
    requests_per_s: list[float]
    recorded_per_s: float
    kernel_events_per_s: float
    pythia_cores: float
    pythia_peak_bytes: int
    estimated_overhead: float  # by Pythia itself, from its start
    has_searched: bool  # for the cause of some slow requests, which a busy machine brings about
    warnings: list[str]


def fail(reason: str) -> NoReturn:
    sys.exit(f"{Path(sys.argv[0]).stem}: {reason}")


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
    fail(f"no redis-server answers on port {port}")


@contextmanager
def saturated_server(launcher: Command = (), connections: int = CONNECTIONS) -> Iterator[Server]:
    port = free_port()
    with running(*launcher, "redis-server", "--bind", "127.0.0.1", "--port", port,
                 "--save", "") as server:
        ask(port, "SET key value")
        with running(*launcher, "redis-benchmark", "-h", "127.0.0.1", "-p", port, "-q", "-l",
                     "-c", connections, "-n", 10_000_000, "GET", "key") as client:
            yield Server(server.pid, port, client)


@contextmanager
def servers_on_one_core(count: int, connections: int = CONNECTIONS) -> Iterator[list[Server]]:
    """With their clients, as batch tasks. `measure_run` gives Pythia another core."""
    batch = "taskset", "--cpu-list", max(os.sched_getaffinity(0)), "chrt", "--batch", 0
    with ExitStack() as stack:
        yield [stack.enter_context(saturated_server(batch, connections)) for _ in range(count)]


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
            fail(line)
        yield tracer.pid
        tracer.send_signal(signal.SIGINT)
        _, log = tracer.communicate()
        if tracer.returncode:
            fail(f"Pythia exited with {tracer.returncode}:\n{log}")
        report.update(json.loads(Path(output.name).read_text()))
    # The baseline of --no-inject has a budget that lets it watch hardly at all.
    if not report["traces"] and report["instrumentation"].get("watched_share", 1) > BARELY:
        fail("Pythia recorded no request")


def numbers_in(text: str) -> dict[str, float]:
    return {key: float(value) for key, value in re.findall(r"(\w+):\s*(\d+\.?\d*)\s", text)}


def read_usage(server: Server) -> tuple[float, float]:
    """Its seconds of CPU and its requests so far, as of one moment."""
    info = numbers_in(ask(server.port, "INFO cpu stats"))
    return info["used_cpu_sys"] + info["used_cpu_user"], info["total_commands_processed"]


def measure_run(attach: Command, servers: list[Server], traced: int, seconds: float) -> Run:
    attach = "taskset", "--cpu-list", min(os.sched_getaffinity(0)), *attach
    report: dict[str, Any] = {}
    with attached(attach, servers[traced], report) as tracer:
        take_turns(servers, SETTLE_S)
        before, tracer_before_s = list(map(read_usage, servers)), cpu_seconds(tracer)
        take_turns(servers, seconds)
        after, tracer_after_s = list(map(read_usage, servers)), cpu_seconds(tracer)
        peak_kb = numbers_in(Path(f"/proc/{tracer}/status").read_text())["VmHWM"]

    used = [(end[0] - start[0], end[1] - start[1]) for start, end in zip(before, after)]
    if not all(requests > CONNECTIONS for _, requests in used):
        fail("redis-benchmark left a server idle")
    loop = report["instrumentation"]
    return Run(request_ns=[cpu_s / requests * 1e9 for cpu_s, requests in used],
               requests_per_s=[requests / seconds for _, requests in used],
               recorded_per_s=report["traces"] / (SETTLE_S + seconds),
               kernel_events_per_s=loop["kernel_events"] / (SETTLE_S + seconds),
               pythia_cores=(tracer_after_s - tracer_before_s) / seconds,
               pythia_peak_bytes=int(peak_kb) * 1024,
               estimated_overhead=loop["overhead"],
               has_searched=any(step["action"] != "throttle" for step in loop["lineage"]),
               warnings=report["warnings"])
