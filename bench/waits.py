#!/usr/bin/env python3
"""Plants one cause of slowness after another in an uninstrumented server, and attaches to it.

A run is right if the first finding has the planted function, the right wait, and the thread that
held the lock or the processor. Exits 1 if a target is missed.
"""

import argparse
import json
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scenarios import CAUSES, SERVERS, Plan, Stage, Unavailable, applies, draw, staged
from verdict import judge

MIN_RIGHT_PERCENT = 95
MIN_RIGHT_PERCENT_FROM_OUTSIDE = 90
DURATION_S = 20
GRACE_S = 1.0  # from the first conclusion to Ctrl-C
CONCLUSION = "that is the finding"


@dataclass
class Run:
    plan: Plan
    report: dict[str, Any]
    errors: list[str]
    concluded_s: float | None


def follow_log(tracer: subprocess.Popen[str], stage: Stage,
               options: argparse.Namespace) -> float | None:
    """Until Pythia ends. Gives the time of its first conclusion."""
    assert tracer.stderr
    start, concluded_s, log = time.monotonic(), None, ""
    interrupt = threading.Timer(GRACE_S, tracer.send_signal, [signal.SIGINT])
    interrupt.daemon = True
    for line in tracer.stderr:
        log += line
        if options.show:
            print(line, end="", flush=True)
        if line.startswith("attached"):
            stage.provoke()
        if CONCLUSION in line and concluded_s is None:
            concluded_s = time.monotonic() - start
            if not options.full:
                interrupt.start()
    interrupt.cancel()
    if tracer.wait():
        sys.exit(f"waits: {stage.plan}: Pythia exited with {tracer.returncode}:\n{log}")
    return concluded_s


def attach(stage: Stage, options: argparse.Namespace, *flags: str) -> float | None:
    command = [options.build / "pythia", "attach", "--duration", f"{DURATION_S}s", *flags,
               *["--no-inject"] * options.no_inject, *shlex.split(options.pythia_flags),
               str(stage.pid)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as tracer:
        return follow_log(tracer, stage, options)


def print_stage(stage: Stage) -> None:
    percentiles = statistics.quantiles(stage.load.order_latencies_s, n=100)
    seen = ", ".join(f"p{rank} {percentiles[rank - 1] * 1000:.1f} ms" for rank in (50, 90, 99))
    print(f"{stage.plan}\nThe customers saw {seen}.\n{stage.truth}")


def measure(plan: Plan, options: argparse.Namespace) -> Run:
    with staged(options.build, plan) as stage, tempfile.NamedTemporaryFile() as output:
        concluded_s = attach(stage, options, "--json", "-o", output.name)
        report = json.loads(Path(output.name).read_text())
    if options.show:
        print(json.dumps({key: report[key] for key in ("findings", "warnings")}, indent=1))
        print_stage(stage)
    return Run(plan, report, stage.truth.errors_in(report), concluded_s)


def print_miss(run: Run) -> None:
    print(f"    {run.plan}: {'; '.join(run.errors)}")
    for first in run.report["findings"][:1]:
        keys = "kind", "group", "operation", "wait", "blocked_by"
        print(f"        first: {', '.join(f'{key} {first.get(key)}' for key in keys)}")


def print_cause(name: str, runs: list[Run]) -> None:
    times = [run.concluded_s for run in runs if run.concluded_s is not None]
    median = f"{statistics.median(times):.1f}" if times else "-"
    longest = f"{max(times):.1f}" if times else "-"
    right = f"{sum(not run.errors for run in runs)} of {len(runs)}"
    print(f"{name:<14}{CAUSES[name].function or '-':<22}{CAUSES[name].wait or '-':<12}"
          f"{right:>10}{median:>10}{longest:>11}")
    for run in runs:
        if run.errors:
            print_miss(run)
    sys.stdout.flush()


def judge_share(name: str, runs: list[Run], least: int) -> bool:
    percent = 100 * statistics.mean(not run.errors for run in runs)
    return judge(f"% of {len(runs)} {name}", percent, f"at least {least}", percent >= least)


def run_benchmark(server: str, options: argparse.Namespace) -> bool:
    print(f"{server + ':':<14}{'function':<22}{'wait':<12}"
          f"{'right':>10}{'median s':>10}{'longest s':>11}")
    planted: list[Run] = []
    healthy: list[Run] = []
    for name in (name for name in options.causes if applies(name, server)):
        try:
            runs = [measure(draw(name, options.seed + i, server), options)
                    for i in range(options.runs)]
        except Unavailable as reason:
            print(f"{name:<14}skipped: {reason}")
            continue
        print_cause(name, runs)
        (planted if CAUSES[name].function else healthy).extend(runs)
    print()
    sets = {"planted runs right": planted, "healthy runs with no finding of 1 ms": healthy}
    least = MIN_RIGHT_PERCENT_FROM_OUTSIDE if options.no_inject else MIN_RIGHT_PERCENT
    verdicts = [judge_share(name, runs, least) for name, runs in sets.items() if runs]
    print()
    return bool(verdicts) and all(verdicts)


def print_text_report(options: argparse.Namespace) -> None:
    try:
        plan = draw(options.causes[0], options.seed, options.servers[0])
        with staged(options.build, plan) as stage:
            attach(stage, options)
    except Unavailable as reason:
        sys.exit(f"waits: {reason}")
    print_stage(stage)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--causes", nargs="+", choices=CAUSES, default=list(CAUSES), metavar="NAME",
                        help=f"of {', '.join(CAUSES)} (default: all)")
    parser.add_argument("--no-inject", action="store_true", help="diagnose from the kernel alone")
    parser.add_argument("--servers", nargs="+", choices=SERVERS,
                        help="default: dynamic, or with --no-inject all")
    parser.add_argument("--runs", type=int, default=4, help="of each cause (default: 4)")
    parser.add_argument("--seed", type=int, default=1, help="of the first run (default: 1)")
    parser.add_argument("--full", action="store_true",
                        help=f"wait {DURATION_S} s, not only for the first conclusion")
    parser.add_argument("--pythia-flags", default="", metavar="FLAGS",
                        help="passed on, as in --pythia-flags='--budget none'")
    parser.add_argument("--show", action="store_true", help="print each run's log and findings")
    parser.add_argument("--text", action="store_true",
                        help="only print the log and the text report of the first run")
    options = parser.parse_args()
    if options.runs < 1 or options.seed < 0:
        parser.error("--runs is at least 1, and --seed at least 0")
    options.servers = options.servers or list(SERVERS if options.no_inject else SERVERS[:1])
    if not options.no_inject and options.servers != ["dynamic"]:
        parser.error("only the dynamic server can be diagnosed without --no-inject")
    options.build = options.build.resolve()
    if options.text:
        options.show = True
        print_text_report(options)
        return 0
    verdicts = [run_benchmark(server, options) for server in options.servers]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
