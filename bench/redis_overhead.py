#!/usr/bin/env python3
"""Measures what `pythia attach` costs a saturated redis-server. Exits 1 if the target is missed.

A difference of 1% is far below what a machine drifts by, so three servers take turns of a few
milliseconds: a baseline, a traced one, and an untraced control. They share one core with their
clients, as batch tasks. So a server always wakes to a request on every connection, which is when a
request is cheapest, and a slower server cannot gain from larger batches. Pythia has another core.

Equal processes differ too, by where their memory lies. So a block starts fresh servers and gives
each of them each role once. Blocks are independent, and the intervals are Student's over them.

A server gets about a tenth of the core, while Pythia records as many requests a second as it would
of one with a whole core. So the figure errs high; `--budget 0.1%` makes up for that.
"""

import argparse
import statistics
import sys
from pathlib import Path

from intervals import MIN_SAMPLES, Interval, mean_interval
from redis_rig import Command, Run, measure_run, servers_on_one_core
from verdict import judge

MAX_OVERHEAD_PERCENT = 1

ROLES = BASELINE, TRACED, CONTROL = range(3)


def measure_block(attach: Command, seconds: float) -> list[Run]:
    with servers_on_one_core(len(ROLES)) as servers:
        runs = [measure_run(attach, servers[turn:] + servers[:turn], TRACED, seconds)
                for turn in ROLES]
    return runs


def excess_percent(blocks: list[list[Run]], role: int) -> Interval:
    """Over the baseline."""
    ratios = [statistics.geometric_mean(run.request_ns[role] / run.request_ns[BASELINE]
                                        for run in block) for block in blocks]
    return mean_interval([100 * (ratio - 1) for ratio in ratios])


def print_servers(blocks: list[list[Run]]) -> None:
    print(f"{'server':<20}{'CPU ns a request':>18}{'more, with 95% interval':>30}")
    for role, name in enumerate(["untraced", "traced", "untraced control"]):
        request_ns = statistics.mean(run.request_ns[role] for block in blocks for run in block)
        interval = str(excess_percent(blocks, role))
        print(f"{name:<20}{request_ns:>18.0f}{'' if role == BASELINE else interval:>30}".rstrip())


def print_pythia(runs: list[Run]) -> None:
    requests_per_s = statistics.mean(run.requests_per_s[TRACED] for run in runs)
    print(f"Pythia recorded {statistics.mean(run.recorded_per_s for run in runs):,.0f} of "
          f"{requests_per_s:,.0f} requests a second, with "
          f"{statistics.mean(run.pythia_cores for run in runs):.1%} of a core and at most "
          f"{max(run.pythia_peak_bytes for run in runs) / 1e6:.0f} MB.")
    print(f"It searched for the cause of slow requests in {sum(run.has_searched for run in runs)} "
          f"of {len(runs)} runs.")


def print_report(blocks: list[list[Run]]) -> bool:
    print_servers(blocks)
    print_pythia([run for block in blocks for run in block])
    print()

    excess, margin = excess_percent(blocks, TRACED)
    if abs(excess - MAX_OVERHEAD_PERCENT) < margin:
        print("The interval holds the target, so this run does not settle it; try more --blocks.")
    return judge("% more CPU a request", excess, f"at most {MAX_OVERHEAD_PERCENT}",
                 excess <= MAX_OVERHEAD_PERCENT)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--blocks", type=int, default=8, help="of three runs (default: 8)")
    parser.add_argument("--seconds", type=float, default=3, help="of a run (default: 3)")
    parser.add_argument("--budget", help="for Pythia, in place of its default")
    options = parser.parse_args()
    if options.blocks < MIN_SAMPLES:
        parser.error(f"an interval needs at least {MIN_SAMPLES} blocks")

    attach = [options.build.resolve() / "pythia", "attach"]
    attach += ["--budget", options.budget] if options.budget else []
    blocks = [measure_block(attach, options.seconds) for _ in range(options.blocks)]
    return 0 if print_report(blocks) else 1


if __name__ == "__main__":
    sys.exit(main())
