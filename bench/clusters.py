#!/usr/bin/env python3
"""Scores `pythia compare --auto-split` on labelled requests, beside thresholds on the latency.

The tables have a row per request, and a column per call. Exits 1 if a target is missed."""

import argparse
import csv
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import groupby
from pathlib import Path
from statistics import fmean

from read_speed import DEFAULT_CORPUS
from verdict import judge

EPOCH_US = 1_700_000_000_000_000
SPACING_US = 100_000_000
NORMAL = 0


@dataclass
class Table:
    times_ms: list[dict[str, float]]  # per request: its "Latency", and each call's time
    labels: list[int]  # NORMAL, or the number of the fault that slowed it


@dataclass
class Scores:
    """F1 for finding the slowed requests; for the last, the requests of each fault."""
    blind_threshold: float
    best_threshold: float
    clustering: float
    best_range_per_fault: float
    clustering_per_fault: float


def read_table(path: Path) -> Table:
    text = subprocess.check_output(["zstd", "-dc", path], text=True)
    rows = list(csv.DictReader(text.splitlines()))
    labels = [int(row.pop("anomaly")) for row in rows]
    return Table([{name: float(cell) for name, cell in row.items()} for row in rows], labels)


def span_lines(times_ms: Sequence[dict[str, float]]) -> Iterator[str]:
    """The tables do not say who called whom, so all calls start with the request."""
    yield "trace_id,span_id,parent_id,service,operation,start_time_us,end_time_us\n"
    for number, times in enumerate(times_ms, 1):
        start = EPOCH_US + number * SPACING_US
        for span, (name, time) in enumerate(times.items(), 2):
            ids = "1," if name == "Latency" else f"{span:x},1"
            yield f"{number:x},{ids},system,{name},{start},{start + round(time * 1000)}\n"


def slow_clusters(pythia: Path, times_ms: Sequence[dict[str, float]]) -> list[list[int]]:
    report = subprocess.check_output([pythia, "compare", "--auto-split", "--json", "-"], text=True,
                                     input="".join(span_lines(times_ms)), stderr=subprocess.DEVNULL)
    return [[int(trace, 16) - 1 for trace in cluster["trace_ids"]]
            for cluster in json.loads(report)["comparison"]["clusters"] if cluster["slow"]]


def f1(hits: int, chosen: int, wanted: int) -> float:
    return 2 * hits / (chosen + wanted)


def threshold_scores(latencies: Sequence[float], wanted: Sequence[bool]) -> tuple[float, float]:
    """Of the threshold that leaves the least variance (Otsu's), and of the best there is."""
    count, total, positives = len(latencies), sum(latencies), sum(wanted)
    chosen, chosen_sum, hits = 0, 0.0, 0
    cuts = []
    for latency, ties in groupby(sorted(zip(latencies, wanted), reverse=True), lambda row: row[0]):
        flags = [flag for _, flag in ties]
        chosen += len(flags)
        chosen_sum += latency * len(flags)
        hits += sum(flags)
        if chosen < count:
            between = (chosen_sum - total * chosen / count) ** 2 / (chosen * (count - chosen))
            cuts.append((between, f1(hits, chosen, positives)))
    return max(cuts)[1], max(score for _, score in cuts)


def best_range_score(latencies: Sequence[float], wanted: Sequence[bool]) -> float:
    """Of the best pair of thresholds there is."""
    counts = Counter(latencies)
    hits = Counter(latency for latency, flag in zip(latencies, wanted) if flag)
    sums = [(0, 0)]
    for latency in sorted(counts):
        sums.append((sums[-1][0] + hits[latency], sums[-1][1] + counts[latency]))
    return max(f1(high[0] - low[0], high[1] - low[1], sums[-1][0])
               for end, high in enumerate(sums) for low in sums[:end])


def score(pythia: Path, table: Table) -> Scores:
    clusters = [Counter(table.labels[member] for member in members)
                for members in slow_clusters(pythia, table.times_ms)]
    chosen: Counter[int] = sum(clusters, Counter())
    faults = Counter(label for label in table.labels if label != NORMAL)
    latencies = [times["Latency"] for times in table.times_ms]
    return Scores(
        *threshold_scores(latencies, [label != NORMAL for label in table.labels]),
        f1(chosen.total() - chosen[NORMAL], chosen.total(), faults.total()),
        fmean(best_range_score(latencies, [label == fault for label in table.labels])
              for fault in faults),
        fmean(max((f1(cluster[fault], cluster.total(), size) for cluster in clusters), default=0)
              for fault, size in faults.items()))


def print_mean(name: str, scores: Sequence[Scores]) -> Scores:
    mean = Scores(*map(fmean, zip(*map(astuple, scores))))
    print(f"{name:<24}" + "".join(f"{figure:>12.3f}" for figure in astuple(mean)))
    return mean


def report(pythia: Path, paths: Sequence[Path], verbose: bool) -> bool:
    print(f"{'F1':<24}{'slowed or not':^36}{'each fault by itself':^24}")
    print(f"{'':<24}{'blind cut':>12}{'best cut':>12}{'clusters':>12}"
          f"{'best range':>12}{'one cluster':>12}")
    scores = [score(pythia, read_table(path)) for path in paths]
    for path, each in zip(paths, scores if verbose else []):
        print_mean(path.name.split(".")[0], [each])
    print_mean("tuned on (even files)", scores[::2])
    held_out = print_mean("held out (odd files)", scores[1::2])
    print_mean("all", scores)
    wins = sum(each.clustering > each.best_threshold for each in scores)
    losses = sum(each.clustering < each.best_threshold for each in scores)
    print(f"Of {len(scores)} files, the clusters beat the best cut in {wins}, "
          f"and lose in {losses}.\n")
    return all([
        judge(f"held-out F1 in %, against the {name} cut", 100 * held_out.clustering,
              f"above {100 * bar:.2f}", held_out.clustering > bar)
        for name, bar in (("blind", held_out.blind_threshold), ("best", held_out.best_threshold))])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--corpus", type=Path,
                        default=DEFAULT_CORPUS,
                        help="the folder that holds request-table-csv (or set PYTHIA_CORPUS)")
    parser.add_argument("--verbose", action="store_true", help="show each file's scores")
    options = parser.parse_args()

    folder = options.corpus / "request-table-csv"
    paths = sorted(folder.glob("*/*.csv.zst"))
    if len(paths) < 2:
        print(f"clusters: skipped: there are no request tables in {folder}; "
              "name the corpus with --corpus FOLDER")
        return 0
    return 0 if report(options.build.resolve() / "pythia", paths, options.verbose) else 1


if __name__ == "__main__":
    sys.exit(main())
