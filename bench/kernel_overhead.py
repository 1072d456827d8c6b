#!/usr/bin/env python3
"""Measures what the kernel points add to the cost of `pythia attach`. Exits 1 if over the budget.

A tracepoint costs every process on the host, so no server that runs at the same time is a
baseline. A block therefore attaches to one fresh server four times: with the points pinned,
twice without, and with them again. That order cancels a steady drift. Blocks are independent, and
the intervals are Student's over them.

An untraced bystander takes turns with the traced server, as in redis_overhead.py. It shows what
others pay. What the traced server pays beyond that is free of drift, and so a much more exact
figure, but only a part of its cost.

The budget is a share of one core, and a server here has much less. So costs are also given in
that unit, at the rate of requests that was served.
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
ROLES = TRACED, BYSTANDER = range(2)
KERNEL_POINTS = "--probe", "kernel:*"
NO_KERNEL_POINTS = re.compile(r"eBPF|matches.*'kernel:\*'")
FIGURE = re.compile(r"\w*\d[\w.,]*( [nµm]?s\b)?")

# With one connection, server and client each sleep and wake once a request.
WORKLOADS = {"saturated": CONNECTIONS, "switching": 1}


@dataclass
class Block:
    pinned: list[Run]
    plain: list[Run]

    def ratio(self, role: int) -> float:
        """Of the CPU time of a request."""
        pinned_ns, plain_ns = (statistics.geometric_mean(run.request_ns[role] for run in runs)
                               for runs in (self.pinned, self.plain))
        return pinned_ns / plain_ns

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


WHOLE_COST = Row("traced", TRACED, lambda block: block.ratio(TRACED))
ROWS = [
    WHOLE_COST,
    Row("bystander", BYSTANDER, lambda block: block.ratio(BYSTANDER)),
    Row("traced beyond that", TRACED, lambda block: block.ratio(TRACED) / block.ratio(BYSTANDER)),
]


def measure_block(attach: Command, connections: int, seconds: float) -> Block:
    block = Block([], [])
    with servers_on_one_core(len(ROLES), connections) as servers:
        for is_pinned in True, False, False, True:
            run = measure_run([*attach, *KERNEL_POINTS] if is_pinned else attach,
                              servers, TRACED, seconds)
            for warning in filter(NO_KERNEL_POINTS.search, run.warnings):
                fail(f"the kernel points cannot be measured. Pythia warned: {warning}")
            (block.pinned if is_pinned else block.plain).append(run)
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
    print(flush=True)


def judge_workload(name: str, blocks: list[Block], budget_percent: float) -> bool:
    cost, margin = WHOLE_COST.of_a_core(blocks)
    if abs(cost - budget_percent) < margin:
        print("The interval holds the target, so this run does not settle it; try more --blocks.")
    return judge(f"% of a core, {name}", cost, f"at most {budget_percent:g}",
                 cost <= budget_percent)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--blocks", type=int, default=5, help="of four runs (default: 5)")
    parser.add_argument("--seconds", type=float, default=6.4,
                        help="of a run, which should span the pause between windows (default: 6.4)")
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--budget", default=f"{DEFAULT_BUDGET_PERCENT}%",
                        help="for Pythia; only a percentage is judged (default: %(default)s)")
    options = parser.parse_args()
    if options.blocks < MIN_SAMPLES:
        parser.error(f"an interval needs at least {MIN_SAMPLES} blocks")

    attach = options.build.resolve() / "pythia", "attach", "--budget", options.budget
    results = {}
    for name in options.workloads:
        results[name] = [measure_block(attach, WORKLOADS[name], options.seconds)
                         for _ in range(options.blocks)]
        print_workload(name, results[name])
    if not options.budget.endswith("%"):
        return 0
    verdicts = [judge_workload(name, blocks, float(options.budget[:-1]))
                for name, blocks in results.items()]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
