"""What an inference should find, in the terms of `pythia model --json`."""

import itertools
from dataclasses import dataclass, field

from .system import System

Pair = tuple[str, str]


@dataclass
class Truth:
    segments: list[str]
    happens_before: list[Pair]  # transitively reduced; of a loop, the way through it once
    mutual_exclusion: list[Pair]
    pipelines: list[Pair]  # neighbouring stages
    repeated: list[str]  # segments that a loop or a pipeline runs several times in a request
    optional: list[str]  # segments that some requests lack
    offsets_us: dict[str, float] = field(default_factory=dict)  # how far ahead each clock starts
    drifts_ppm: dict[str, float] = field(default_factory=dict)
    middle_s: float = 0  # when the middle request arrived
    rows: int = 0
    corrupt_rows: int = 0
    mean_us: float = 0  # of the true latency
    p99_us: float = 0


def dependencies(system: System) -> set[Pair]:
    tasks = system.tasks
    pairs = {(task.segment(i - 1), task.segment(i)) for task in tasks for i in range(1, task.last)}
    return pairs | {(tasks[source].segment(end - 1), tasks[target].segment(start))
                    for (target, start), sources in system.waits.items() for source, end in sources}


def reduce(pairs: set[Pair], implied: set[Pair]) -> list[Pair]:
    """Those of `pairs` that no longer way through them and `implied` accounts for."""
    def reached_from(segment: str) -> set[str]:
        found, pending = set[str](), [segment]
        while pending:
            current = pending.pop()
            fresh = {after for before, after in pairs | implied if before == current} - found
            found |= fresh
            pending += fresh
        return found

    reach: dict[str, set[str]] = {before: reached_from(before) for before, _ in pairs | implied}
    return sorted((before, after) for before, after in pairs
                  if not any(after in reach.get(between, ()) for between in reach[before]))


def describe(system: System) -> Truth:
    tasks = system.tasks
    stages = [(tasks[a], tasks[b]) for line in system.pipelines for a, b in zip(line, line[1:])]
    handovers = {(a.segment(a.last - 1), b.segment(0)) for a, b in stages}
    holders = sorted((lock, task.segment(i)) for task in tasks for i, lock in task.locks.items())
    returns = [task.segment(2, 1) for task in tasks if task.loops]
    return Truth(
        segments=[task.segment(i) for task in tasks for i in range(task.last)] + returns,
        happens_before=reduce(dependencies(system), handovers),
        mutual_exclusion=[(a, b) for (lock, a), (other, b) in itertools.combinations(holders, 2)
                          if lock == other],
        pipelines=[(a.name, b.name) for a, b in stages],
        repeated=returns + [task.segment(i) for task in tasks for i in range(task.last)
                            if task.pipeline is not None or (task.loops and i == 1)],
        optional=[task.segment(i) for task in tasks if task.chance < 1 for i in range(task.last)])
