#!/usr/bin/env python3
"""Measures how well clocks are corrected in generated event logs. Exits 1 if a target is missed."""

import argparse
import dataclasses
import io
import json
import statistics
import subprocess
import sys
from pathlib import Path

import forked_workers
from event_logs import Case, Shape, Truth, generate
from forked_workers import Fork
from verdict import judge

MAX_MEDIAN_ERROR_US = 400  # the longest of the generator's least network delays
MAX_P90_ERROR_US = 1000  # the coarsest resolution of the scenes

BASE = Case(requests=1000)
SCENES: dict[str, Case | Fork] = {
    "50 ms": BASE,
    "no skew": dataclasses.replace(BASE, skew_ms=0),
    "1 ms": dataclasses.replace(BASE, skew_ms=1),
    "5 minutes": dataclasses.replace(BASE, skew_ms=300_000),
    "drift of 100 ppm": dataclasses.replace(BASE, drift_ppm=100, gap_ms=200),
    "1% corrupt": dataclasses.replace(BASE, corrupt=0.01),
    "whole milliseconds": dataclasses.replace(BASE, resolution_us=1000, order="shuffled"),
    "100 requests": dataclasses.replace(BASE, requests=100),
    "a machine a task": dataclasses.replace(BASE, shape=Shape(machines=30)),
    "40 replicas": dataclasses.replace(BASE, shape=Shape(replicas=8)),
    "one-time clients": dataclasses.replace(BASE, shape=Shape(clients=True)),
    "a lock and a join": Fork(),
    "the same, all ahead": Fork(skew_ms=(10, 50)),
    "the same, 8 workers": Fork(workers=8),
}


def errors_us(report: dict[str, list[dict[str, str]]], truth: Truth) -> list[float]:
    """How far each server's clock is left from the middle one of them."""
    left = {machine: offset + truth.drifts_ppm[machine] * truth.middle_s
            for machine, offset in truth.offsets_us.items() if machine.startswith("host")}
    for offset in report["clock_offsets"]:
        left[offset["callee"]] += float(offset["offset_us"])
    middle = statistics.median(left.values())
    return [abs(value - middle) for value in left.values()]


def measure(pythia: Path, case: Case | Fork) -> list[float]:
    log = io.StringIO()
    truth = generate(case, log) if isinstance(case, Case) else forked_workers.generate(case, log)
    done = subprocess.run([pythia, "analyze", "--json", "-"], input=log.getvalue(), text=True,
                          capture_output=True, check=True)
    return errors_us(json.loads(done.stdout), truth)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--systems", type=int, default=8, help="for each scene (default: 8)")
    parser.add_argument("--first-seed", type=int, default=1)
    options = parser.parse_args()

    print(f"{'error left, in µs':<24}{'median':>10}{'p90':>10}{'worst':>10}")
    medians, p90s = [], []
    for name, scene in SCENES.items():
        seeds = range(options.first_seed, options.first_seed + options.systems)
        errors = sorted(error for seed in seeds for error in
                        measure(options.build / "pythia", dataclasses.replace(scene, seed=seed)))
        medians.append(statistics.median(errors))
        p90s.append(errors[len(errors) * 9 // 10])
        print(f"{name:<24}{medians[-1]:>10.0f}{p90s[-1]:>10.0f}{errors[-1]:>10.0f}", flush=True)
    print()
    limits = (("median", max(medians), MAX_MEDIAN_ERROR_US), ("p90", max(p90s), MAX_P90_ERROR_US))
    verdicts = [judge(f"the highest {name}, in µs", error, f"at most {limit}", error <= limit)
                for name, error, limit in limits]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
