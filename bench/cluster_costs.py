#!/usr/bin/env python3
"""What a span costs each part of a cluster of two shards, and from that an estimate for 100
million spans a second. The baseline is one embedded server under the same load."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path
from statistics import median

TOOL = Path(__file__).resolve().parents[1] / "tools" / "clickhouse-cluster"
ESTIMATED_SPANS_PER_S = 100e6
UTILISATION = 0.5
SPANS_PER_TRACE = 10
TRACES_PER_ROUND = 2000


def cpu_seconds(pids: list[int]) -> float:
    fields = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def fetch(request: urllib.request.Request) -> str:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        return str(answer.read().decode())


def bytes_on_disk(shard: Path) -> int:
    """Without the parts that have been merged, and are about to be deleted."""
    credentials = {"X-ClickHouse-User": "default",
                   "X-ClickHouse-Key": (shard.parent / "password").read_text().strip()}
    return int(fetch(urllib.request.Request(
        f"http://127.0.0.1:{int((shard / 'port').read_text())}",
        b"SELECT sum(bytes_on_disk) FROM system.parts WHERE active", credentials)))


class Server:
    def __init__(self, stack: ExitStack, build: Path, *flags: str) -> None:
        data = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        process = stack.enter_context(subprocess.Popen(
            [build / "pythia", "serve", "--data", data, "--listen", "127.0.0.1:0",
             "--otlp-http", "127.0.0.1:0", "--otlp-grpc", "none", "--retention-size", "1TB",
             *flags], stderr=subprocess.PIPE, text=True))
        stack.callback(process.terminate)
        assert process.stderr
        self.ports: list[str] = []
        while "Ctrl-C" not in (line := process.stderr.readline()):
            if not line:
                sys.exit("the server did not start")
            self.ports += re.findall(r"^  \S+ +http://127.0.0.1:(\d+)", line)
        self.pid = process.pid
        self.token = (data / "token").read_text()

    def get(self, path: str) -> str:
        request = urllib.request.Request(f"http://127.0.0.1:{self.ports[0]}{path}",
                                         headers={"Authorization": f"Bearer {self.token}"})
        return fetch(request)

    def metric(self, name: str) -> float:
        return float(re.findall(rf"^{name} (.*)", self.get("/metrics"), re.MULTILINE)[0])

    def time_ms(self, path: str) -> float:
        began = time.perf_counter()
        self.get(path)
        return (time.perf_counter() - began) * 1e3


def apply_load(options: argparse.Namespace, receiver: Server,
               workers: list[Server]) -> tuple[int, list[str]]:
    """Returns the count of spans and some traces' ids, once every trace has its row."""
    command = [options.build / "bench" / "ingest_load", receiver.ports[1], options.seconds,
               options.rate, TRACES_PER_ROUND]
    *trace_ids, spans, seconds = subprocess.check_output(list(map(str, command)), text=True).split()
    while (sum(worker.metric("pythia_worker_spans_total") for worker in workers) < int(spans) or
           any(worker.metric("pythia_worker_waiting_bytes") for worker in workers)):
        time.sleep(0.1)
    print(f"{int(spans):,} spans were sent in {float(seconds):.1f} s")
    return int(spans), trace_ids


def measure_embedded(options: argparse.Namespace) -> float:
    with ExitStack() as stack:
        server = Server(stack, options.build, "--role", "receiver,worker")
        spans, _ = apply_load(options, server, [server])
        used_s = cpu_seconds([server.pid])
    return used_s / spans


def measure_reading(api: Server, spans: int, trace_ids: list[str]) -> None:
    requests = spans // SPANS_PER_TRACE
    counted = sum(group["count"] for group in json.loads(api.get("/api/v1/groups"))["groups"])
    if counted != requests:
        sys.exit(f"{counted:,} requests were counted, of {requests:,}")
    lookup_ms = median(api.time_ms(f"/api/v1/traces/{trace}") for trace in trace_ids[:50])
    summary_ms = median(api.time_ms("/api/v1/groups") for _ in range(3))
    print(f"a trace by its id: {lookup_ms:.0f} ms; "
          f"the statistics and series of {requests:,} requests: {summary_ms:.0f} ms")


def measure_cluster(options: argparse.Namespace) -> tuple[dict[str, float], float]:
    """The CPU seconds of each part, and the bytes on disk, for one span."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        store = "--store=" + subprocess.check_output([TOOL, "start", folder], text=True).strip()
        stack.callback(lambda: subprocess.run([TOOL, "stop", "--kill", folder]))
        receiver = Server(stack, options.build, store, "--role", "receiver")
        workers = [Server(stack, options.build, store, "--role", "worker", "--share", share)
                   for share in ("1/2", "2/2")]
        parts = {"receivers": [receiver.pid], "workers": [worker.pid for worker in workers],
                 "ClickHouse": [int(path.read_text()) for path in folder.glob("*/pid")]}
        spans, trace_ids = apply_load(options, receiver, workers)
        costs_s = {name: cpu_seconds(pids) / spans for name, pids in parts.items()}

        api = Server(stack, options.build, store, "--role", "api")
        measure_reading(api, spans, trace_ids)
        stored_bytes = sum(bytes_on_disk(shard) for shard in folder.glob("shard-*"))
    return costs_s, stored_bytes / spans


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--seconds", type=int, default=20)
    parser.add_argument("--rate", type=int, default=350_000, help="the most spans a second")
    options = parser.parse_args()
    costs_s, span_bytes = measure_cluster(options)
    baseline_s = measure_embedded(options)

    print(f"{'':12} measured us a span   estimated cores for 100 M/s, {UTILISATION:.0%} busy")
    for name, cost_s in costs_s.items():
        print(f"{name:12} {cost_s * 1e6:18.2f} {cost_s * ESTIMATED_SPANS_PER_S / UTILISATION:8.0f}")
    print(f"in all, {sum(costs_s.values()) / baseline_s:.2f} times the embedded server's "
          f"{baseline_s * 1e6:.2f} us")
    bytes_per_s = span_bytes * ESTIMATED_SPANS_PER_S
    print(f"measured {span_bytes:.1f} bytes a span on disk; "
          f"estimated {bytes_per_s / 1e9:.1f} GB/s, {bytes_per_s * 86400 / 1e12:.0f} TB a day")


if __name__ == "__main__":
    main()
