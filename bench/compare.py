#!/usr/bin/env python3
"""Measures what `pythia compare` finds, and its cost. Exits 1 if a target is missed."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

from planted import CAUSES, HEALTHY, Case, Truth, generate
from read_speed import DEFAULT_CORPUS
from recordings import Recording
from verdict import judge

MIN_NEZHA_FAULTS = 36
MAX_FALSE_ALARMS = 0.05
MIN_RARE_FOUND = 0.95
MAX_TIME_RATIO = 2

RARE_REQUESTS = 5000
RARE_SHARE = 0.02
RARE_CAUSES = ["rare-stall", "own-time", "slow-link"]
TIMED_RUNS = 5

Json = dict[str, Any]


def first_place(report: Json) -> tuple[str, str] | None:
    return next(((each["service"], each["operation"]) for each in report["findings"]), None)


def first_service(report: Json) -> str | None:
    return next((str(each["service"]) for each in report["findings"]), None)


def callers(report: Json) -> set[str]:
    return {each["caller"]["service"] for each in report["comparison"]["structure"]}


@dataclass
class Benchmark:
    pythia: Path
    corpus: Path
    scratch: Path
    splits: int
    cases: int
    flags: Sequence[str]

    def compare(self, *arguments: str | Path) -> Json:
        command: list[str | Path] = [self.pythia, "compare", "--json", *self.flags, *arguments]
        return dict(json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL)))

    def compare_parts(self, before: Recording, after: Recording) -> Json:
        return self.compare(before.write(self.scratch / "before"),
                            after.write(self.scratch / "after"))

    def nezha_reports(self, case: Json) -> Iterator[tuple[str, Json]]:
        """The ways in which a user could ask. Without a normal window there is only one."""
        folder = self.corpus / "span-csv" / "nezha"
        path = folder / case["file"]
        against_baseline = self.compare(folder / case["baseline_file"], path)
        yield "baseline", against_baseline
        if not case["normal_window"]:
            yield from (("--at", against_baseline), ("windows", against_baseline))
            return
        yield "--at", self.compare(path, "--at", case["inject_time_utc"])
        recording = Recording.read(path)
        before, after = (
            recording.between(int(case[key]["start_unix_nano"]), int(case[key]["end_unix_nano"]))
            for key in ("normal_window", "faulty_window"))
        yield "windows", self.compare_parts(before, after)

    def nezha_hits(self, latency_faults: bool) -> dict[str, int]:
        expected = json.loads((self.corpus / "span-csv/nezha/expected.json").read_text())
        cases = [each for each in expected["cases"] if each["latency_fault"] == latency_faults]
        hits: dict[str, int] = {}
        calls_differ = 0
        for case in cases:
            for way, report in self.nezha_reports(case):
                calls_differ += way == "--at" and case["faulty_service"] in callers(report)
                is_hit = first_service(report) == case["faulty_service"]
                hits[way] = hits.get(way, 0) + is_hit
                if latency_faults and not is_hit:
                    print(f"  {case['file']}, {way}: {case['fault_kind']} in "
                          f"{case['faulty_service']}, not {first_service(report)}")
        print(f"Nezha, {len(cases)} {'latency' if latency_faults else 'code'} faults, "
              f"faulty service first: {hits}; its calls are said to differ: {calls_differ}")
        return hits

    def nezha(self) -> bool:
        hits = self.nezha_hits(latency_faults=True)
        return all([judge(f"faults named, {way}", hits[way], f"at least {MIN_NEZHA_FAULTS}",
                          hits[way] >= MIN_NEZHA_FAULTS) for way in ("--at", "windows")])

    def code_faults(self) -> bool:
        self.nezha_hits(latency_faults=False)
        return True

    def hotrod(self) -> bool:
        healthy, again, slow = (self.corpus / "jaeger" / "hotrod" / f"{name}.json.zst"
                                for name in ("healthy", "healthy-2", "slow-query"))
        report = self.compare(healthy, slow)
        is_named = first_place(report) == ("mysql", "SQL SELECT")
        impact_ms = report["findings"][0]["impact_us"] / 1000 if is_named else 0
        alarms = sum(len(self.compare(*pair)["findings"])
                     for pair in ((healthy, again), (again, healthy)))
        return all([judge("HotROD, ms in SQL SELECT", impact_ms, "90 to 110", 90 < impact_ms < 110),
                    judge("HotROD, findings when healthy", alarms, "none", not alarms)])

    def halves(self) -> bool:
        nezha = self.corpus / "span-csv" / "nezha"
        paths = [*sorted(self.corpus.glob("jaeger/hotrod/*.json.zst")),
                 *sorted(self.corpus.glob("jaeger/traceweaver/*.json.zst")),
                 *sorted(nezha.glob("*.csv.zst"))]
        worst = 0.0
        for path in paths:
            recording = Recording.read(path)
            verdicts = [self.compare_parts(*recording.halves(Random(seed)))["verdict"]
                        for seed in range(self.splits)]
            worst = max(worst, verdicts.count("found") / self.splits)
            print(f"  {path.name:<32}{verdicts.count('found'):>4} found and "
                  f"{verdicts.count('inconclusive'):>3} inconclusive of {self.splits}", flush=True)
        return judge("random halves, worst file, % found", 100 * worst,
                     f"at most {MAX_FALSE_ALARMS:.0%}", worst <= MAX_FALSE_ALARMS)

    def plant(self, case: Case) -> tuple[list[str | Path], Truth]:
        """Returns the arguments that compare the times before and after the cause begins."""
        path = self.scratch / "planted.jsonl"
        with path.open("w", encoding="utf-8") as output:
            truth = generate(case, output)
        return [path, "--at", str(truth.onset_ns)], truth

    def count_named(self, label: str, pattern: Case) -> int:
        named = found = 0
        for seed in range(1, self.cases + 1):
            arguments, truth = self.plant(replace(pattern, seed=seed))
            report = self.compare(*arguments)
            named += first_place(report) in truth.places
            found += report["verdict"] == "found"
        print(f"  {label:<32}{found:>4} found and {named:>3} named of {self.cases}", flush=True)
        return named

    def planted(self) -> bool:
        for cause in (*CAUSES, HEALTHY):
            self.count_named(cause, Case(0, cause, starts=0.5))
        return True

    def rare(self) -> bool:
        """Half of the requests come before the cause, so it strikes about 50."""
        named = sum(self.count_named(cause, Case(0, cause, RARE_REQUESTS, starts=0.5,
                                                 share=RARE_SHARE)) for cause in RARE_CAUSES)
        share = named / (self.cases * len(RARE_CAUSES))
        return judge(f"{RARE_SHARE:.0%} of {RARE_REQUESTS:,} slower, % named", 100 * share,
                     f"at least {MIN_RARE_FOUND:.0%}", share >= MIN_RARE_FOUND)

    def cpu_seconds(self, *arguments: str | Path) -> float:
        with subprocess.Popen([self.pythia, *arguments], stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as child:
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            sys.exit(f"pythia {arguments} failed")
        return float(usage.ru_utime + usage.ru_stime)

    def speed(self) -> bool:
        hotrod = self.corpus / "jaeger" / "hotrod"
        nezha = self.corpus / "span-csv" / "nezha"
        inputs: dict[str, list[str | Path]] = {
            "HotROD": [hotrod / "healthy.json.zst", hotrod / "slow-query.json.zst"],
            "Boutique": [nezha / "ob-baseline.csv.zst", nezha / "ob-20220823-120125.csv.zst"],
            "TrainTicket": [nezha / "tt-baseline.csv.zst", nezha / "tt-20230130-121556.csv.zst"],
            "simulated": self.plant(Case(1, CAUSES[0], requests=20_000, starts=0.5))[0],
        }
        passed = True
        for name, arguments in inputs.items():
            paths = [each for each in arguments if isinstance(each, Path)]
            compare_s = min(self.cpu_seconds("compare", *arguments) for _ in range(TIMED_RUNS))
            analyze_s = min(self.cpu_seconds("analyze", *paths) for _ in range(TIMED_RUNS))
            passed &= judge(f"CPU time over analyze, {name}", compare_s / analyze_s,
                            f"at most {MAX_TIME_RATIO}", compare_s <= MAX_TIME_RATIO * analyze_s)
        return passed


SECTIONS: dict[str, Callable[[Benchmark], bool]] = {
    "nezha": Benchmark.nezha,
    "code-faults": Benchmark.code_faults,
    "hotrod": Benchmark.hotrod,
    "halves": Benchmark.halves,
    "planted": Benchmark.planted,
    "rare": Benchmark.rare,
    "speed": Benchmark.speed,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("build", type=Path, help="the build folder, which holds pythia")
    add("--corpus", type=Path, default=DEFAULT_CORPUS)
    add("--sections", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    add("--splits", type=int, default=200, help="random halves of each file")
    add("--cases", type=int, default=20, help="simulated systems of each kind")
    add("--min-change", help="passed on, to see how much depends on it")
    options = parser.parse_args()
    if not (options.corpus / "counts.json").exists():
        print(f"skipped: no public trace corpus at {options.corpus}; set PYTHIA_CORPUS")
        return 0
    flags = ["--min-change", options.min_change] if options.min_change else []
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(options.build.resolve() / "pythia", options.corpus, Path(scratch),
                              options.splits, options.cases, flags)
        return 0 if all([SECTIONS[name](benchmark) for name in options.sections]) else 1


if __name__ == "__main__":
    sys.exit(main())
