"""A second kind of system for the model's benchmark: a random graph of short tasks.

It has what event_logs lacks: durations that may be bounded, so that many segments keep an order
without waiting for each other; delays that may be constant, or none; and loose ends.
"""

import heapq
import itertools
import random
from dataclasses import dataclass
from typing import TextIO

from event_logs import Truth
from event_logs.output import EPOCH_US, HEADERS
from event_logs.truth import reduce

TASKS = 24
MACHINES = 4
LOCKS = 2
SKEW_US = 50_000
CORRUPT = 0.001
CORRUPTION_US = 100_000


@dataclass(frozen=True)
class Style:
    durations: str  # "exponential", "lognormal" or "uniform"
    delays: str  # "none", "constant" or "random"
    is_joined: bool  # a last task waits for all loose ends

    def duration_us(self, mean_us: float, rng: random.Random) -> float:
        draws = {"exponential": rng.expovariate(1), "lognormal": rng.lognormvariate(0, 0.6),
                 "uniform": rng.uniform(0.2, 1.8)}
        return 10 + mean_us * draws[self.durations]

    def delay_us(self, rng: random.Random) -> float:
        return {"none": 0, "constant": 300, "random": rng.uniform(50, 1000)}[self.delays]


STYLES = [Style(durations, delays, is_joined) for is_joined in (True, False)
          for durations in ("exponential", "lognormal", "uniform")
          for delays in ("none", "constant", "random")]


@dataclass
class Task:
    after: list[int]
    mean_us: float
    lock: int | None = None


def draw(style: Style, rng: random.Random) -> list[Task]:
    tasks = [Task([], 2000)]

    def add(after: list[int], lock: int | None = None) -> None:
        tasks.append(Task(after, rng.uniform(2000, 10_000), lock))

    while len(tasks) < TASKS - 4 * LOCKS:
        recent = range(max(0, len(tasks) - 6), len(tasks))
        add(rng.sample(recent, min(len(recent), rng.randint(1, 3))))
    for lock in range(LOCKS):
        fork = rng.randrange(TASKS - 4 * LOCKS)
        for _ in range(2):
            add([fork])
            add([len(tasks) - 1], lock)
    if style.is_joined:
        add(sorted(set(range(len(tasks))) - {cause for task in tasks for cause in task.after}))
    return tasks


def simulate(tasks: list[Task], style: Style, rng: random.Random) -> list[tuple[float, float]]:
    """Each task's start and end. Locks are granted in order of arrival."""
    times: dict[int, tuple[float, float]] = {}
    ready, free_us = [(0.0, 0)], dict[int, float]()
    while ready:
        start_us, index = heapq.heappop(ready)
        task = tasks[index]
        if task.lock is not None:
            start_us = max(start_us, free_us.get(task.lock, 0))
        times[index] = start_us, start_us + style.duration_us(task.mean_us, rng)
        if task.lock is not None:
            free_us[task.lock] = times[index][1] + style.delay_us(rng)
        for later, other in enumerate(tasks):
            if index in other.after and all(cause in times for cause in other.after):
                joined_us = max(times[cause][1] for cause in other.after)
                heapq.heappush(ready, (joined_us + style.delay_us(rng), later))
    return [times[index] for index in range(len(tasks))]


def describe(tasks: list[Task]) -> Truth:
    names = [f"t{index}:start->end" for index in range(len(tasks))]
    pairs = {(names[cause], name) for name, task in zip(names, tasks) for cause in task.after}
    holders = [(task.lock, name) for name, task in zip(names, tasks) if task.lock is not None]
    exclusions = [(a, b) for (lock, a), (other, b) in itertools.combinations(holders, 2)
                  if lock == other]
    return Truth(names, reduce(pairs, set()), exclusions, [], [], [])


def generate(seed: int, requests: int, out: TextIO) -> Truth:
    """The seed also picks the style."""
    style, rng = STYLES[seed % len(STYLES)], random.Random(f"graph {seed}")
    tasks = draw(style, rng)
    machines = [rng.randrange(MACHINES) for _ in tasks]
    offsets_us = [rng.uniform(-SKEW_US, SKEW_US) for _ in range(MACHINES)]
    out.write(HEADERS["csv"])
    for request in range(requests):
        for index, times in enumerate(simulate(tasks, style, rng)):
            for event, time_us in zip(("start", "end"), times):
                time_us += 1_000_000 * request + offsets_us[machines[index]]
                if rng.random() < CORRUPT:
                    time_us += rng.uniform(-CORRUPTION_US, CORRUPTION_US)
                out.write(f"r{request},host{machines[index]},{EPOCH_US + round(time_us)},"
                          f"t{index},{event},\n")
    return describe(tasks)
