#!/usr/bin/env python3
"""Measures `pythia model` against what is really so. Exits 1 if a target is missed.

relations    precision and recall on generated systems, as requests accumulate
predictions  what-if against making the change: in HotROD, a live example and generated systems
scale        a million requests of 50 segments
"""

import argparse
import dataclasses
import io
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

import event_logs
import line_chart
import task_graphs
from event_logs import Case, Change, Shape, Truth
from read_speed import DEFAULT_CORPUS, run
from verdict import judge

MIN_ACCURACY = 99
MAX_PREDICTION_ERROR = 5
MAX_SECONDS = 60
MAX_GIGABYTES = 1

RELATIONS = ("happens_before", "mutual_exclusion", "pipelines")
COUNTS = (20, 50, 125, 250, 500, 1000, 2000)
FIRST_SEED = 2016  # lower ones served in development
PAGES = 400
SEGMENTS = 50

Generator = Callable[[int, int, TextIO], Truth]
GENERATORS: dict[str, Generator] = {
    "services": lambda seed, count, out: event_logs.generate(Case(seed, count), out),
    "graphs": task_graphs.generate,
}


def model(options: argparse.Namespace, *arguments: str | Path) -> Any:
    command = [options.build / "pythia", "model", "--json", *arguments]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def score(options: argparse.Namespace, generate: Generator, count: int) -> Counter[tuple[str, str]]:
    """Pairs that are right, found and true, over all seeds."""
    totals: Counter[tuple[str, str]] = Counter()
    log = options.scratch / "log.csv"
    for seed in range(options.first_seed, options.first_seed + options.systems):
        with log.open("w") as out:
            truth = generate(seed, count, out)
        answer = model(options, log)
        for relation in RELATIONS:
            pair = frozenset if relation == "mutual_exclusion" else tuple
            found, true = set(map(pair, answer[relation])), set(map(pair, getattr(truth, relation)))
            totals.update({(relation, "right"): len(found & true), (relation, "found"): len(found),
                           (relation, "true"): len(true)})
    return totals


def shares(totals: Counter[tuple[str, str]], relation: str) -> dict[str, float]:
    right, found = totals[relation, "right"], totals[relation, "found"]
    return {"precision": right / found if found else 1, "recall": right / totals[relation, "true"]}


def measure_relations(options: argparse.Namespace) -> list[bool]:
    counts = COUNTS if options.chart else COUNTS[-1:]
    curves = {name: [score(options, generate, count) for count in counts]
              for name, generate in GENERATORS.items()}
    if options.chart:
        pooled = [sum(totals, Counter[tuple[str, str]]()) for totals in zip(*curves.values())]
        options.chart.write_text(line_chart.draw(counts, "requests", {
            relation.replace("_", " "): {
                measure: [shares(totals, relation)[measure] for totals in pooled]
                for measure in ("precision", "recall")}
            for relation in RELATIONS}))
    return [judge(f"{name}, {relation}, {measure}", 100 * share,
                  f"of {curve[-1][relation, 'true']} pairs; at least {MIN_ACCURACY}%",
                  100 * share >= MIN_ACCURACY)
            for name, curve in curves.items() for relation in RELATIONS
            if curve[-1][relation, "true"]
            for measure, share in shares(curve[-1], relation).items()]


def judge_prediction(name: str, before_us: float, predicted_us: float, real_us: float) -> bool:
    error = 100 * abs(predicted_us / real_us - 1)
    figures = (f"from {before_us / 1000:.1f} ms, {predicted_us / 1000:.1f} predicted, "
               f"{real_us / 1000:.1f} real")
    return judge(f"{name}, error", error, f"{figures}; at most {MAX_PREDICTION_ERROR}%",
                 error <= MAX_PREDICTION_ERROR)


def compare_recordings(options: argparse.Namespace, before: Path, change: str, after: Path) -> bool:
    answer = model(options, before, "--what-if", change)
    return judge_prediction(change, answer["latency"]["mean_us"], answer["what_if"]["mean_us"],
                            model(options, after)["latency"]["mean_us"])


def record_storefront(options: argparse.Namespace, name: str, *change: str) -> Path:
    path: Path = options.scratch / name
    subprocess.run([options.build / "pythia", "run", "--probe", "*", "--budget", "none", "--save",
                    path, "--", options.build / "examples/storefront/storefront", str(PAGES),
                    *change], capture_output=True, check=True)
    return path


def predict_generated(options: argparse.Namespace, seed: int) -> list[bool]:
    """For a segment that holds a lock, one of a pipeline and any other."""
    case, log = Case(seed), options.scratch / "log.csv"
    with log.open("w") as out:
        truth = event_logs.generate(case, out)
    stage = next(name for name in truth.segments if name.startswith(truth.pipelines[0][0] + ":"))
    verdicts = []
    for change in (f"{truth.mutual_exclusion[0][0]}=+40ms", f"{stage}=8x",
                   f"{random.Random(seed).choice(truth.segments)}=+60ms"):
        changed = dataclasses.replace(case, change=Change.parse(change))
        predicted_us = model(options, log, "--what-if", change)["what_if"]["mean_us"]
        verdicts.append(judge_prediction(change, truth.mean_us, predicted_us,
                                         event_logs.generate(changed, io.StringIO()).mean_us))
    return verdicts


def measure_predictions(options: argparse.Namespace) -> list[bool]:
    verdicts = []
    hotrod = options.corpus / "jaeger" / "hotrod"
    if hotrod.exists():
        verdicts.append(compare_recordings(options, hotrod / "healthy.json.zst",
                                           "mysql:SQL SELECT=+100ms",
                                           hotrod / "slow-query.json.zst"))
    else:
        print(f"HotROD is left out: there is no {hotrod}")
    before = record_storefront(options, "before.jsonl")
    for step in ("catalogue", "reviews"):
        after = record_storefront(options, "after.jsonl", step, "10")
        verdicts.append(compare_recordings(options, before, f"storefront:{step}=+10ms", after))
    for seed in range(options.first_seed, options.first_seed + 2):
        verdicts += predict_generated(options, seed)
    return verdicts


def case_with_enough_segments(options: argparse.Namespace, log: Path) -> Case:
    for tasks in range(14, 40):
        case = Case(options.first_seed, shape=Shape(tasks=tasks))
        with log.open("w") as out:
            event_logs.generate(case, out)
        answer = model(options, log)
        segments = sum(each["count"] for each in answer["slack"]) / answer["latency"]["count"]
        if segments >= SEGMENTS:
            print(f"{options.requests:,} requests of {segments:.1f} segments")
            return case
    raise ValueError(f"no system has {SEGMENTS} segments")


def measure_scale(options: argparse.Namespace) -> list[bool]:
    log = options.scratch / "large.csv"
    case = case_with_enough_segments(options, log)
    with log.open("w") as out:
        copies = options.requests // case.requests
        event_logs.generate(dataclasses.replace(case, copies=copies), out)
    baseline = run("awk", "-F,", "{ sum += $3 } END { print sum }", log)
    taken = run(options.build / "pythia", "model", log)
    print(f"{log.stat().st_size / 1e9:.1f} GB of CSV; CPU time {taken.cpu_s:.1f} s, which is "
          f"{taken.cpu_s / baseline.cpu_s:.1f} times that of summing a column with awk")
    gigabytes = taken.peak_bytes / 1e9
    return [judge("seconds", taken.wall_s, f"under {MAX_SECONDS}", taken.wall_s < MAX_SECONDS),
            judge("memory, GB", gigabytes, f"under {MAX_GIGABYTES}", gigabytes < MAX_GIGABYTES)]


PARTS = {"relations": measure_relations, "predictions": measure_predictions, "scale": measure_scale}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("build", type=Path, help="the build folder")
    add("--corpus", type=Path, default=DEFAULT_CORPUS)
    add("--only", choices=PARTS)
    add("--systems", type=int, default=len(task_graphs.STYLES), help="of each generator")
    add("--first-seed", type=int, default=FIRST_SEED)
    add("--requests", type=int, default=1_000_000, help="for scale")
    add("--chart", type=Path, help="write the convergence here, as SVG")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        verdicts = [verdict for name, measure in PARTS.items() if options.only in (None, name)
                    for verdict in measure(options)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
