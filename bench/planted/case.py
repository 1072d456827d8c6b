"""One case from end to end: its parameters give the traces and the truth about them."""

from dataclasses import dataclass, fields
from random import Random
from typing import IO

from .faults import Queue
from .model import Point, Request, System
from .otlp import EPOCH_NS, Sampler, Writer
from .planting import RECIPES, NoPlace, Plant, Planter, queue_users
from .simulation import simulate
from .topology import draw_system
from .traffic import draw_requests


@dataclass(frozen=True)
class Case:
    seed: int
    cause: str
    requests: int = 1500  # served, before sampling
    points: int = 0  # at least this many distinct pairs of service and span name
    sample_rate: float = 1.0
    starts: float = 0.0  # when the cause acts, as fractions of the run
    ends: float = 1.0
    share: float = 0.0  # of all requests, those that it strikes while it acts; 0 to draw one

    def __post_init__(self) -> None:
        if self.cause not in RECIPES:
            raise ValueError(f"no cause is called {self.cause!r}; try {', '.join(RECIPES)}")
        if self.requests < 1 or self.points < 0:
            raise ValueError("requests must be positive, and points not negative")
        if not 0 < self.sample_rate <= 1:
            raise ValueError("the sample rate must be above 0 and at most 1")
        if not 0 <= self.share <= 1:
            raise ValueError("the share must be between 0 and 1")
        if not 0 <= self.starts < self.ends <= 1:
            raise ValueError("the cause must start before it ends, both between 0 and 1")

    def command(self) -> str:
        """The command, run in bench/, that writes this case again."""
        flags = [
            f"--{each.name.replace('_', '-')} {getattr(self, each.name)}"
            for each in fields(self)
            if getattr(self, each.name) != each.default
        ]
        return f"python3 -m planted {' '.join(flags)} --output case.jsonl"


@dataclass(frozen=True)
class Truth:
    cause: str
    places: list[Point]  # a finding at any of these is right
    variable: str | None
    request_type: str | None  # the one it was sized for; others that share the place suffer too
    traces: int
    spans: int
    points: int
    onset_ns: int  # when the cause begins to act, in Unix time


def generate(case: Case, output: IO[str]) -> Truth:
    """The system and the cause's place do not depend on the number of requests or on sampling."""
    planter, plant = _plant(case)
    system, fault = planter.system, plant.fault
    fault.window = case.starts, case.ends
    if case.share and plant.points:
        fault.share = case.share / _passing_share(system, plant)
    rng = Random(f"traffic {case.seed} {case.cause}")
    requests = draw_requests(rng, system, case.requests)
    interval_us = planter.interval_us(fault, requests)
    sampler = Sampler(case.sample_rate)
    if isinstance(fault, Queue):
        _run_queue(system, fault, requests, interval_us, sampler)

    writer = Writer(output, sampler, rng)
    for request in requests:
        if sampler.keeps(request.trace_id):
            writer.write(request.trace_id, simulate(request, fault, request.arrival * interval_us))
    writer.flush()
    onset = next((each for each in requests if each.progress >= case.starts), requests[-1])
    return Truth(
        cause=case.cause,
        places=list(dict.fromkeys(plant.points)),
        variable=plant.variable,
        request_type=planter.victim.root.name if plant.points else None,
        traces=writer.traces,
        spans=writer.spans,
        points=len(system.points()),
        onset_ns=EPOCH_NS + int(onset.arrival * interval_us * 1000),
    )


def _plant(case: Case) -> tuple[Planter, Plant]:
    rng = Random(f"system {case.seed} {case.cause}")
    while True:
        planter = Planter(rng, draw_system(rng, case.points))
        try:
            return planter, RECIPES[case.cause](planter)
        except NoPlace:
            continue


def _passing_share(system: System, plant: Plant) -> float:
    call = plant.fault.call
    place = (call.client or call.callee) if call else plant.fault.operation
    passing = (kind for kind in system.types if place is None or place in kind.root.spans())
    return sum(kind.frequency for kind in passing) / sum(kind.frequency for kind in system.types)


def _run_queue(
    system: System, queue: Queue, requests: list[Request], interval_us: float, sampler: Sampler
) -> None:
    """Puts the whole load through the queue, but builds spans only for the traces that are kept.

    The others enter as they arrive. That loses nothing: a Poisson stream whose members are
    delayed independently is a Poisson stream of the same rate.
    """
    for request in queue_users(system, queue, requests):
        start_us = request.arrival * interval_us
        if sampler.keeps(request.trace_id):
            simulate(request, queue, start_us)
        else:
            queue.entries_us[request] = start_us
    queue.serve()
