#!/usr/bin/env python3
"""Measures what the kernel points add to the cost of `pythia attach`. Exits 1 if over the budget.

A tracepoint costs every process on the host, so no server that runs at the same time is a
baseline. A block therefore attaches to one fresh server six times: with the points pinned under
the budget, with them always on, without them, and back again. That order cancels a steady drift.
Blocks are independent, and the intervals are Student's over them.

A machine drifts by more than the budget from run to run. So the cost under the budget is also
worked out from the large one of being always on, and the part of the events that the budget let
through. An untraced bystander takes turns with the traced server, and shows what others pay.

The budget is a share of one core, and a server here has much less. So costs are also given in
that unit, at the rate of requests that was served.

With --no-inject, it measures that mode. The baseline is then a budget so small that no window opens
after the first.
"""

import argparse
import re
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from intervals import MIN_SAMPLES, Interval, mean_interval
from redis_rig import CONNECTIONS, Command, Run, fail, measure_run, servers_on_one_core
from verdict import judge

DEFAULT_BUDGET_PERCENT = 1
STEADY_RUN_S = 1.0  # of a run that has no windows
ROLES = TRACED, BYSTANDER = range(2)
KERNEL_POINTS = "--probe", "kernel:*"
NO_KERNEL_POINTS = re.compile(r"eBPF|matches.*'kernel:\*'")
FIGURE = re.compile(r"\w*\d[\w.,]*( [nµm]?s\b)?")

# With one connection, server and client each sleep and wake once a request.
WORKLOADS = {"saturated": CONNECTIONS, "switching": 1}


@dataclass
class Block:
    pinned: list[Run]
    always_on: list[Run]
    plain: list[Run]

    def ratio(self, runs: list[Run], role: int) -> float:
        """Of the CPU time of a request, to that without the points."""
        with_ns, plain_ns = (statistics.geometric_mean(run.request_ns[role] for run in each)
                             for each in (runs, self.plain))
        return with_ns / plain_ns

    def ratio_by_events(self, role: int) -> float:
        pinned, always_on = (statistics.mean(run.kernel_events_per_s / run.requests_per_s[TRACED]
                                             for run in runs)
                             for runs in (self.pinned, self.always_on))
        return 1 + (self.ratio(self.always_on, role) - 1) * pinned / always_on

    def cores(self, role: int) -> float:
        return statistics.mean(run.request_ns[role] * run.requests_per_s[role] / 1e9
                               for run in self.plain)


@dataclass
class Row:
    name: str
    role: int
    ratio: Callable[[Block], float]

    def of_a_request(self, blocks: list[Block]) -> Interval:
        return mean_interval([100 * (self.ratio(block) - 1) for block in blocks])

    def of_a_core(self, blocks: list[Block]) -> Interval:
        return mean_interval([100 * (self.ratio(block) - 1) * block.cores(self.role)
                              for block in blocks])


COST = Row("traced, by events", TRACED, lambda block: block.ratio_by_events(TRACED))
ROWS = [
    Row("traced, always on", TRACED, lambda block: block.ratio(block.always_on, TRACED)),
    Row("bystander, always on", BYSTANDER, lambda block: block.ratio(block.always_on, BYSTANDER)),
    Row("traced, directly", TRACED, lambda block: block.ratio(block.pinned, TRACED)),
    COST,
    Row("bystander, by events", BYSTANDER, lambda block: block.ratio_by_events(BYSTANDER)),
]


def measure_block(attach: Command, options: argparse.Namespace, connections: int) -> Block:
    block = Block([], [], [])
    on: Command = KERNEL_POINTS
    off: Command = "--budget", options.budget
    if options.no_inject:
        on, off = ["--no-inject"], ["--no-inject", "--budget", "0.001%"]
    # Without a budget every request is recorded too, so the cost by events is an upper bound.
    kinds = [(block.pinned, ["--budget", options.budget, *on], options.seconds),
             (block.always_on, ["--budget", "none", *on], STEADY_RUN_S),
             (block.plain, [*off], STEADY_RUN_S)]
    with servers_on_one_core(len(ROLES), connections) as servers:
        for runs, flags, run_s in *kinds, *reversed(kinds):
            runs.append(measure_run([*attach, *flags], servers, TRACED, run_s))
            for warning in filter(NO_KERNEL_POINTS.search, runs[-1].warnings):
                fail(f"the kernel points cannot be measured. Pythia warned: {warning}")
    return block


def print_runs(name: str, runs: list[Run]) -> None:
    print(f"{name}: {statistics.mean(run.requests_per_s[TRACED] for run in runs):,.0f} requests a "
          f"second at {statistics.mean(run.request_ns[TRACED] for run in runs):.0f} ns; Pythia "
          f"used {statistics.mean(run.pythia_cores for run in runs):.1%} of a core, and searched "
          f"in {sum(run.has_searched for run in runs)} of {len(runs)} runs. It put the host's cost "
          f"at {statistics.mean(run.estimated_overhead for run in runs):.2%} of a core.")
    # Figures and ids differ from run to run, so one warning stands for its kind.
    kinds = {FIGURE.sub("", warning): warning for run in runs for warning in run.warnings}
    for warning in kinds.values():
        print(f"    warning: {warning}")


def print_workload(name: str, blocks: list[Block]) -> None:
    print(f"{name:<20}{'more CPU a request':>30}{'of a core':>30}")
    for row in ROWS:
        print(f"{row.name:<20}{row.of_a_request(blocks)!s:>30}{row.of_a_core(blocks)!s:>30}")
    print_runs("Without kernel points", [run for block in blocks for run in block.plain])
    print_runs("With them", [run for block in blocks for run in block.pinned])
    print_runs("Always on", [run for block in blocks for run in block.always_on])
    print(flush=True)


def judge_workload(name: str, blocks: list[Block], budget_percent: float) -> bool:
    cost, margin = COST.of_a_core(blocks)
    if abs(cost - budget_percent) < margin:
        print("The interval holds the target, so this run does not settle it; try more --blocks.")
    return judge(f"% of a core, {name}", cost, f"at most {budget_percent:g}",
                 cost <= budget_percent)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--blocks", type=int, default=5, help="of six runs (default: 5)")
    parser.add_argument("--seconds", type=float, default=6.4,
                        help="of a run, which should span the pause between windows (default: 6.4)")
    parser.add_argument("--no-inject", action="store_true", help="measure that mode instead")
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--budget", default=f"{DEFAULT_BUDGET_PERCENT}%",
                        help="for Pythia; only a percentage is judged (default: %(default)s)")
    options = parser.parse_args()
    if options.blocks < MIN_SAMPLES:
        parser.error(f"an interval needs at least {MIN_SAMPLES} blocks")

    attach = options.build.resolve() / "pythia", "attach"
    results = {}
    for name in options.workloads:
        results[name] = [measure_block(attach, options, WORKLOADS[name])
                         for _ in range(options.blocks)]
        print_workload(name, results[name])
    if not options.budget.endswith("%"):
        return 0
    verdicts = [judge_workload(name, blocks, float(options.budget[:-1]))
                for name, blocks in results.items()]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
