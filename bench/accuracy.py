#!/usr/bin/env python3
"""Measures how often Pythia names a planted cause. Exits 1 if a target is missed."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from planted import CAUSES, HEALTHY, SLOW_PERIODS, Case, Truth, generate

MIN_ACCURACY = 0.95
MAX_FALSE_ALARMS = 0.05
MAX_ENABLED = 0.15

STRATEGIES = ["auto", "hierarchical", "binary", "covariance"]
SAMPLE_RATES = [0.1, 0.01]
REPLAY_POINTS = 200
REPLAY_REQUESTS = 3000  # each cycle of the loop needs fresh ones
TIMEOUT_S = 120

Json = dict[str, Any]


@dataclass
class Outcome:
    """What one command said of one case. One that failed has an error and an empty report."""

    case: Case
    truth: Truth
    command: Sequence[str]
    report: Json
    error: str | None = None

    @property
    def findings(self) -> list[Json]:
        return list(self.report.get("findings", []))

    def names_place(self) -> bool:
        first = self.findings[:1]
        return any((each["service"], each["operation"]) in self.truth.places for each in first)

    def names_variable(self) -> bool:
        return self.names_place() and _variables(self.findings[0])[:1] == [self.truth.variable]

    def finds_variance(self) -> bool:
        return any(finding["kind"] == "variance" for finding in self.findings)

    def names_concurrency(self) -> bool:
        return any("concurrency" in _variables(finding) for finding in self.findings)

    def describe(self) -> str:
        places = [" ".join(place) for place in self.truth.places]
        truth = " | ".join(places[:4] + ["..."] * (len(places) > 4)) or "nothing"
        found = self.error or f"nothing ({self.report['verdict']})"
        for first in self.findings[:1]:
            found = f"{first['service']} {first['operation']} {_variables(first)}"
            found += f" ({first['kind']} in {first['group']})"
        return (
            f"  seed {self.case.seed}, {self.case.cause}, {' '.join(self.command)}\n"
            f"    truth: {truth} [{self.truth.variable or ''}] (in {self.truth.request_type})\n"
            f"    first: {found}\n"
            f"    again: {self.case.command()}"
        )


def _variables(finding: Json) -> list[str]:
    return [variable["name"] for variable in finding.get("variables") or []]


def run_case(pythia: Path, commands: Sequence[Sequence[str]], case: Case) -> list[Outcome]:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".jsonl") as traces:
        truth = generate(case, traces.file)
        traces.flush()
        if truth.traces == 0:  # sampling kept nothing: a miss, but no failure of the command
            return [Outcome(case, truth, each, {"verdict": "no traces"}) for each in commands]
        return [
            Outcome(case, truth, each, *run_pythia([str(pythia), *each, "--json", traces.name]))
            for each in commands
        ]


def run_pythia(command: list[str]) -> tuple[Json, str | None]:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S)
        if done.returncode != 0:
            return {}, f"exit {done.returncode}: {done.stderr.strip()[-200:]}"
        return json.loads(done.stdout), None
    except (subprocess.TimeoutExpired, ValueError) as error:
        return {}, str(error)


def share(outcomes: Sequence[Outcome], test: Callable[[Outcome], bool]) -> float:
    return fmean(map(test, outcomes))


def tally(outcomes: Sequence[Outcome], test: Callable[[Outcome], bool]) -> str:
    if not outcomes:
        return "-"
    return f"{sum(map(test, outcomes))}/{len(outcomes)} {share(outcomes, test):4.0%}"


def accuracy_cells(outcomes: Sequence[Outcome]) -> list[str]:
    """The variable is scored where there is one, and counts only at the right place."""
    explicable = [outcome for outcome in outcomes if outcome.truth.variable]
    return [tally(outcomes, Outcome.names_place), tally(explicable, Outcome.names_variable)]


def loop_cells(outcomes: Sequence[Outcome]) -> list[str]:
    loops = [outcome.report["instrumentation"] for outcome in outcomes if outcome.report]
    if not loops:
        return ["-"] * 4
    enabled = enabled_shares(outcomes)
    means = [f"{fmean(loop[name] for loop in loops):.1f}" for name in ("cycles", "peak_enabled")]
    return [*means, f"{fmean(enabled):.1%}", f"{max(enabled):.1%}"]


def enabled_shares(outcomes: Sequence[Outcome]) -> list[float]:
    loops = [outcome.report["instrumentation"] for outcome in outcomes if outcome.report]
    return [loop["enabled"] / max(loop["available"], 1) for loop in loops]


def print_table(header: list[str], rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows)]
    print()
    for label, *cells in [header, *rows]:
        print(label.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="   ", flush=True)


@dataclass
class Benchmark:
    pythia: Path
    pool: Executor
    first_seed: int
    case_count: int | None
    show_misses: bool
    passed: bool = True

    def cases(self, causes: Sequence[str], usual_count: int) -> list[Case]:
        """A seed has the same cause whichever seed comes first."""
        seeds = range(self.first_seed, self.first_seed + (self.case_count or usual_count))
        return [Case(seed, causes[seed % len(causes)]) for seed in seeds]

    def run(self, cases: Iterable[Case], commands: Sequence[Sequence[str]]) -> list[Outcome]:
        per_case = self.pool.map(partial(run_case, self.pythia, commands), cases)
        outcomes = [outcome for each in per_case for outcome in each]
        failures = [outcome for outcome in outcomes if outcome.error]
        if failures:
            self.target(f"no run fails ({len(failures)} did, first this one)", False)
            print(failures[0].describe())
        return outcomes

    def analyze(self, cases: Iterable[Case]) -> list[Outcome]:
        return self.run(cases, [["analyze"]])

    def target(self, text: str, met: bool) -> None:
        print(f"{'met' if met else 'MISSED'}: {text}", flush=True)
        self.passed &= met

    def list_misses(self, title: str, misses: Iterable[Outcome]) -> None:
        descriptions = [outcome.describe() for outcome in misses]
        if self.show_misses and descriptions:
            print(f"{title}:", *descriptions, sep="\n")

    def causes(self) -> None:
        outcomes = self.analyze(self.cases(CAUSES, 200))
        rows = [
            [cause, *accuracy_cells([each for each in outcomes if each.case.cause == cause])]
            for cause in CAUSES
        ]
        rows.append(["all", *accuracy_cells(outcomes)])
        print_table(["analyze", "cause first", "variable first"], rows)
        accuracy = share(outcomes, Outcome.names_place)
        self.target(f"cause first in at least {MIN_ACCURACY:.0%}", accuracy >= MIN_ACCURACY)
        self.list_misses("wrong place", (each for each in outcomes if not each.names_place()))
        placed = [each for each in outcomes if each.names_place() and each.truth.variable]
        self.list_misses("wrong variable", (each for each in placed if not each.names_variable()))

    def healthy(self) -> None:
        outcomes = self.analyze(self.cases([HEALTHY], 200))
        any_finding = tally(outcomes, lambda outcome: bool(outcome.findings))
        row = [HEALTHY, tally(outcomes, Outcome.finds_variance), any_finding]
        print_table(["analyze", "variance finding", "any finding"], [row])
        met = share(outcomes, Outcome.finds_variance) <= MAX_FALSE_ALARMS
        self.target(f"a variance finding in at most {MAX_FALSE_ALARMS:.0%}", met)
        self.list_misses("false alarms", filter(Outcome.finds_variance, outcomes))

    def periods(self) -> None:
        outcomes = self.analyze(self.cases([SLOW_PERIODS], 50))
        cells = [tally(outcomes, test) for test in (Outcome.names_place, Outcome.names_concurrency)]
        print_table(["analyze", "cause first", "concurrency named"], [[SLOW_PERIODS, *cells]])
        wrong = list(filter(Outcome.names_concurrency, outcomes))
        self.target("concurrency is never named without a queue", not wrong)
        self.list_misses("concurrency named", wrong)

    def sampling(self) -> None:
        rows = []
        misses = []
        for rate in SAMPLE_RATES:
            for label, scale in (("same traffic", 1.0), ("same traces kept", 1 / rate)):
                outcomes = self.analyze(
                    replace(case, requests=round(case.requests * scale), sample_rate=rate)
                    for case in self.cases(CAUSES, 35)
                )
                kept = fmean(outcome.truth.traces for outcome in outcomes)
                rows.append([f"{rate:.0%}, {label}", f"{kept:.0f}", *accuracy_cells(outcomes)])
                misses += [outcome for outcome in outcomes if not outcome.names_place()]
        print_table(["analyze, sampled", "traces", "cause first", "variable first"], rows)
        self.list_misses("wrong place", misses)

    def replay(self) -> None:
        """The targets bind the default strategy; the others are there to compare."""
        cases = [
            replace(case, requests=REPLAY_REQUESTS, points=REPLAY_POINTS)
            for case in self.cases(CAUSES, 28)
        ]
        outcomes = self.run(cases, [["replay", "--strategy", name] for name in STRATEGIES])
        runs = {name: [each for each in outcomes if name in each.command] for name in STRATEGIES}
        header = ["replay", "cause first", "variable first", "cycles", "peak", "on at end", "worst"]
        rows = [[name, *accuracy_cells(each), *loop_cells(each)] for name, each in runs.items()]
        print_table(header, rows)
        accuracy = share(runs["auto"], Outcome.names_place)
        self.target(f"auto: cause first in at least {MIN_ACCURACY:.0%}", accuracy >= MIN_ACCURACY)
        worst = max(enabled_shares(runs["auto"]), default=1.0)
        self.target(f"auto: at most {MAX_ENABLED:.0%} on at every end", worst <= MAX_ENABLED)
        self.list_misses("wrong place", (each for each in outcomes if not each.names_place()))
        wasteful = [e for e in outcomes if max(enabled_shares([e]), default=0) > MAX_ENABLED]
        self.list_misses("too many points on", wasteful)


SECTIONS = {
    "causes": Benchmark.causes,
    "healthy": Benchmark.healthy,
    "periods": Benchmark.periods,
    "sampling": Benchmark.sampling,
    "replay": Benchmark.replay,
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("build", type=Path, help="the build folder, which holds pythia")
    add("--sections", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    add("--cases", type=positive, help="cases in each section, in place of its usual number")
    add("--first-seed", type=int, default=1)
    add("--jobs", type=positive, default=len(os.sched_getaffinity(0)))
    add("--misses", action="store_true", help="list each missed case, and how to write it again")
    options = parser.parse_args()
    pythia = options.build.resolve() / "pythia"
    if not (pythia.is_file() and os.access(pythia, os.X_OK)):
        parser.error(f"{pythia} is not a program; run make first")
    with ProcessPoolExecutor(options.jobs) as pool:
        benchmark = Benchmark(pythia, pool, options.first_seed, options.cases, options.misses)
        for section in options.sections:
            SECTIONS[section](benchmark)
    return 0 if benchmark.passed else 1


if __name__ == "__main__":
    sys.exit(main())
