"""A system under load, logged by machines whose clocks disagree."""

import random
import statistics
from dataclasses import dataclass
from typing import TextIO

from . import output, system, truth
from .output import Row
from .simulation import Change, simulate
from .system import Shape, System
from .truth import Truth

ORDERS = ("time", "logged", "request", "machine", "shuffled")
START_US = output.COPY_US // 2  # leaves room for clocks that are behind


@dataclass(frozen=True)
class Case:
    seed: int = 1
    requests: int = 2000
    shape: Shape = Shape()
    skew_ms: float = 50  # clocks are off by up to this, either way
    drift_ppm: float = 0  # and gain or lose up to this
    corrupt: float = 0.001  # the share of timestamps; half are wild and half slightly wrong
    resolution_us: int = 1
    gap_ms: float = 20  # between requests, on average
    order: str = "time"  # of the rows: one of ORDERS
    form: str = "csv"
    copies: int = 1  # of all the requests, each later and under new ids
    change: Change = Change()


class Clocks:
    def __init__(self, case: Case, known: Truth) -> None:
        self.case, self.known = case, known
        self.rng = random.Random(f"clocks {case.seed}")

    def read(self, machine: str, true_us: float) -> int:
        case, known, rng = self.case, self.known, self.rng
        if machine not in known.offsets_us:
            known.offsets_us[machine] = 1000 * case.skew_ms * rng.uniform(-1, 1)
            known.drifts_ppm[machine] = case.drift_ppm * rng.uniform(-1, 1)
        time_us = true_us * (1 + known.drifts_ppm[machine] / 1e6) + known.offsets_us[machine]
        if rng.random() < case.corrupt:
            known.corrupt_rows += case.copies
            exponent = rng.uniform(6, 13) if rng.random() < 0.5 else rng.uniform(3, 5)
            time_us += rng.choice((-1, 1)) * 10 ** exponent
        return int(START_US + time_us) // case.resolution_us * case.resolution_us


def machines_for(request: int, shape: Shape, rng: random.Random) -> list[str]:
    replicas = [f"-{rng.randrange(shape.replicas)}" * (shape.replicas > 1)
                for _ in range(shape.machines)]
    return [f"host{i}{replica}" for i, replica in enumerate(replicas)] + [f"client{request}"]


def serve(case: Case, tasks: System, known: Truth) -> list[Row]:
    rng, clocks = random.Random(f"requests {case.seed}"), Clocks(case, known)
    rows, latencies_us, arrival_us = [], [], 0.0
    for request in range(case.requests):
        arrival_us += 1000 * case.gap_ms * rng.expovariate(1)
        if request == case.requests // 2:
            known.middle_s = arrival_us / 1e6
        machines = machines_for(request, case.shape, rng)
        events = simulate(tasks, case.change, rng)
        latencies_us.append(max(event.time_us for event in events))
        for event in events:
            machine, true_us = machines[event.task.machine], arrival_us + event.time_us
            rows.append(Row(true_us, request, machine, clocks.read(machine, true_us),
                            event.task.name, event.name, event.item))
    known.rows = len(rows) * case.copies
    known.mean_us = statistics.fmean(latencies_us)
    known.p99_us = sorted(latencies_us)[int(0.99 * len(latencies_us))]
    return rows


def arrange(rows: list[Row], case: Case) -> None:
    if case.order == "time":
        rows.sort()
    elif case.order == "logged":
        rows.sort(key=lambda row: (row.logged_us, row.true_us))
    elif case.order == "machine":
        rows.sort(key=lambda row: (row.machine, row.true_us))
    elif case.order == "shuffled":
        random.Random(case.seed).shuffle(rows)


def generate(case: Case, out: TextIO) -> Truth:
    tasks = system.draw(case.shape, random.Random(f"system {case.seed}"))
    known = truth.describe(tasks)
    if case.change.segment and case.change.segment not in known.segments:
        raise ValueError(f"the system has no segment {case.change.segment}")
    rows = serve(case, tasks, known)
    arrange(rows, case)
    output.write(rows, case.form, case.copies, out)
    return known
