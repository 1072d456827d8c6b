#!/usr/bin/env python3
"""Loads `pythia serve` with OTLP protobuf, and measures speed, memory, disk and look-ups.

The baseline is `pythia analyze` on a file of the same spans. Exits 1 if a target is missed.
For memory over ten minutes: --seconds 600 --rate 520000. Look-ups have a target for 10 million
spans, which --seconds 20 --rate 520000 stores.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from verdict import judge

MIN_SPANS_PER_S = 500_000
MAX_MEMORY_MB = 1000
MAX_MEMORY_GROWTH = 1.15
MAX_BYTES_PER_SPAN = 40
MAX_LOOKUP_MS = 100
LOOKUP_SPANS = 10_000_000
SPANS_PER_TRACE = 10
FAULT = "read cache"


class Server:
    def __init__(self, pythia: Path, data: Path) -> None:
        ports = [word for flag in ("--listen", "--otlp-http") for word in (flag, "127.0.0.1:0")]
        self.process = subprocess.Popen(
            [str(pythia), "serve", "--data", str(data), *ports, "--otlp-grpc", "none",
             "--retention-size", "1TB"], stderr=subprocess.PIPE, text=True)
        assert self.process.stderr
        greeting = "".join(self.process.stderr.readline() for _ in range(3))
        self.api_port, self.otlp_port = re.findall(r"//127.0.0.1:(\d+)", greeting)
        self.token = (data / "token").read_text()
        self.data = data

    def get(self, path: str) -> bytes:
        request = urllib.request.Request(f"http://127.0.0.1:{self.api_port}{path}",
                                         headers={"Authorization": f"Bearer {self.token}"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return bytes(answer.read())

    def metric(self, name: str) -> float:
        return float(re.findall(rf"^{name} (.*)", self.get("/metrics").decode(), re.MULTILINE)[0])

    def memory_mb(self, field: str) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024 / 1e6

    def cpu_seconds(self) -> float:
        """With that of the threads that have ended."""
        user, system = Path(f"/proc/{self.process.pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def time_ms(self, path: str) -> float:
        began = time.perf_counter()
        self.get(path)
        return (time.perf_counter() - began) * 1e3


@dataclass
class Load:
    spans: int
    sending_s: float
    catching_up_s: float  # until every trace has its request row
    trace_ids: list[str]
    memory_mb: list[float]  # each second


def apply_load(server: Server, options: argparse.Namespace) -> Load:
    command = [options.build / "bench" / "ingest_load", server.otlp_port, options.seconds,
               options.rate, options.traces_per_round]
    memory_mb = []
    with tempfile.TemporaryFile("w+") as output:
        sender = subprocess.Popen(list(map(str, command)), stdout=output)
        while sender.poll() is None:
            memory_mb.append(server.memory_mb("VmRSS"))
            time.sleep(1)
        if sender.returncode:
            sys.exit("the load generator failed")
        output.seek(0)
        *trace_ids, spans, sending_s = output.read().split()

    began = time.monotonic()
    while (server.metric("pythia_worker_spans_total") < int(spans) or
           server.metric("pythia_worker_waiting_bytes")):
        time.sleep(0.05)
    return Load(int(spans), float(sending_s), time.monotonic() - began, trace_ids, memory_mb)


def check_analysis(server: Server, load: Load) -> None:
    groups = json.loads(server.get("/api/v1/groups?since=1"))["groups"]
    counted = sum(group["count"] for group in groups)
    if counted != load.spans // SPANS_PER_TRACE:
        sys.exit(f"{counted:,} requests were counted, of {load.spans // SPANS_PER_TRACE:,}")
    findings = json.loads(server.get("/api/v1/report"))["findings"]
    if not findings or findings[0]["operation"] != FAULT:
        sys.exit(f"the planted fault, {FAULT}, is not the first finding")


def children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def file_spans_per_cpu_s(server: Server, pythia: Path) -> float:
    recording = server.data / "recording.json"
    recording.write_bytes(server.get("/api/v1/export?limit=10000"))
    encoded = recording.with_suffix(".pb")
    subprocess.run([pythia, "convert", recording, "--to", "otlp-proto", "-o", encoded], check=True)
    before = children_seconds()
    spans = json.loads(subprocess.check_output([pythia, "analyze", "--json", encoded]))["spans"]
    return int(spans) / (children_seconds() - before)


def busy_seconds() -> float:
    """Of all processors, since boot."""
    ticks = list(map(int, Path("/proc/stat").read_text().split()[1:9]))
    idle, waiting = ticks[3:5]
    return (sum(ticks) - idle - waiting) / os.sysconf("SC_CLK_TCK")


def judge_intake(server: Server, load: Load) -> list[bool]:
    rate = load.spans / (load.sending_s + load.catching_up_s)
    peak_mb = server.memory_mb("VmHWM")
    quarter = max(len(load.memory_mb) // 4, 1)
    growth = median(load.memory_mb[-quarter:]) / median(load.memory_mb[quarter:][:quarter])
    disk = sum(path.stat().st_size for path in server.data.rglob("*")) / load.spans
    return [
        judge("stored and analysed, 1000 spans/s", rate / 1e3,
              f"at least {MIN_SPANS_PER_S // 1000}", rate >= MIN_SPANS_PER_S),
        judge("peak memory, MB", peak_mb, f"under {MAX_MEMORY_MB}", peak_mb < MAX_MEMORY_MB),
        judge("memory, last quarter / second quarter", growth, f"at most {MAX_MEMORY_GROWTH}",
              growth <= MAX_MEMORY_GROWTH),
        judge("bytes a span on disk", disk, f"at most {MAX_BYTES_PER_SPAN}",
              disk <= MAX_BYTES_PER_SPAN),
    ]


def judge_lookups(server: Server, load: Load) -> list[bool]:
    traces = load.trace_ids[::len(load.trace_ids) // 100 + 1]
    lookups = {"report": ["/api/v1/report"] * 20,
               "trace": [f"/api/v1/traces/{trace}" for trace in traces]}
    verdicts = []
    for name, paths in lookups.items():
        times_ms = [server.time_ms(path) for path in paths]
        label = f"{name}, slowest ms (median {median(times_ms):.1f})"
        if LOOKUP_SPANS <= load.spans < 2 * LOOKUP_SPANS:
            verdicts.append(judge(label, max(times_ms), f"under {MAX_LOOKUP_MS}",
                                  max(times_ms) < MAX_LOOKUP_MS))
        else:
            print(f"{label}: {max(times_ms):.1f}; the target is for {LOOKUP_SPANS:,} spans")
    return verdicts


def measure(server: Server, options: argparse.Namespace) -> bool:
    busy_before, children_before = busy_seconds(), children_seconds()
    load = apply_load(server, options)
    server_s = server.cpu_seconds()
    sender_s = children_seconds() - children_before
    others_s = busy_seconds() - busy_before - server_s - sender_s
    print(f"{load.spans:,} spans sent in {load.sending_s:.1f} s, and analysed "
          f"{load.catching_up_s:.1f} s later")
    print(f"CPU on {os.cpu_count()} cores: {server_s:.0f} s for the server, "
          f"{sender_s:.0f} s for the sender, {others_s:.0f} s for all else")
    verdicts = judge_intake(server, load) + judge_lookups(server, load)
    check_analysis(server, load)
    baseline = file_spans_per_cpu_s(server, options.build / "pythia")
    print(f"{server_s / load.spans * 1e6:.2f} us of CPU a span, "
          f"{baseline * server_s / load.spans:.2f} times what `analyze` takes on a file")
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--rate", type=int, default=1_000_000, help="the most spans a second")
    parser.add_argument("--traces-per-round", type=int, default=1000,
                        help="a batch has two or three times as many spans")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        server = Server(options.build / "pythia", Path(folder))
        try:
            return 0 if measure(server, options) else 1
        finally:
            server.process.terminate()
            server.process.wait()


if __name__ == "__main__":
    sys.exit(main())
