"""Chooses the place and the strength of a cause, and says which answers name it.

Strength is measured at the root, as a multiple of the healthy latency of the victim (a request
type), so a cause inside a parallel branch delays requests as much as any other.
"""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from . import names
from .faults import Fault, Flag, Queue, RepeatedCall, SlowHost, SlowLink, SlowPeriods
from .model import Call, Operation, Point, Request, RequestType, System
from .simulation import latency_us
from .topology import draw_host, log_uniform
from .traffic import pilot_requests

HEALTHY = "healthy"
SLOW_PERIODS = "slow-periods"

STRUCK_SHARE = (0.1, 0.4)
STRENGTH = (1.0, 5.0)  # a struck request takes two to six times as long
STALL_SHARE = (0.01, 0.02)
STALL_STRENGTH = (8.0, 40.0)
QUEUE_STRENGTH = (0.7, 2.0)  # the mean wait, as a multiple of the latency without it


class NoPlace(Exception):
    """The victim's tree has no part that could have this cause."""


@dataclass
class Plant:
    fault: Fault
    points: list[Point]  # a finding at any of these is right
    variable: str | None = None


class Planter:
    def __init__(self, rng: Random, system: System) -> None:
        self.rng = rng
        self.system = system
        frequencies = [kind.frequency for kind in system.types]
        self.victim: RequestType = rng.choices(system.types, frequencies)[0]
        self.operations = list(self.victim.root.awaited())
        self.calls = [call for operation in self.operations for call in operation.calls()]
        self.share = rng.uniform(*STRUCK_SHARE)
        self.spread = rng.uniform(0.1, 0.5)

    def healthy(self) -> Plant:
        return Plant(Fault(), [])

    def flag(self) -> Plant:
        """The flag is on the slow span, or in one case of three on any span above it."""
        operation, gap = self._any_gap()
        above = [each for each in self.operations if operation in each.awaited()]
        carrier = self.rng.choice(above) if self.rng.random() < 1 / 3 else operation
        name, values = self.rng.choice(names.FLAGS)
        for kind in self.system.types:
            for span in kind.root.spans():
                span.decoys = [decoy for decoy in span.decoys if decoy[0] != name]
        fault = Flag(operation=operation, gap=gap, carrier=carrier, name=name, values=values)
        return Plant(self._tuned(fault), [operation.point], name)

    def queue(self) -> Plant:
        """The load that makes it a problem comes from interval_us()."""
        repeated = {
            span
            for kind in self.system.types
            for operation in kind.root.awaited()
            for call in operation.calls()
            if len(call.repeats) > 1
            for span in call.spans()
        }
        leaves = [each for each in self.operations if not each.steps and each not in repeated]
        if not leaves:
            raise NoPlace
        leaf = self.rng.choice(leaves)
        del leaf.service.hosts[1:]  # one queue, so one process
        servers = self.rng.choice([1, 1, 2, 3, 4])
        name = self.rng.choice(names.QUEUE_LENGTHS) if self.rng.random() < 0.5 else None
        fault = Queue(operation=leaf, carrier=leaf, servers=servers, length_name=name)
        fault.amount = self.victim.typical_us * self.rng.uniform(0.3, 1.0) * math.sqrt(servers)
        fault.spread = self.spread
        return Plant(fault, [leaf.point], name or "concurrency")

    def slow_host(self) -> Plant:
        service = self.rng.choice(list(dict.fromkeys(each.service for each in self.operations)))
        self.share = 1 / (len(service.hosts) + 1)
        self.spread /= 2
        fault = self._tuned(SlowHost(service=service, host=draw_host(self.rng)))
        points = [point for point in sorted(self.system.points()) if point[0] == service.name]
        return Plant(fault, points, "host.name")

    def own_time(self) -> Plant:
        parents = [each for each in self.operations if len(each.steps) > 1]
        if not parents:
            raise NoPlace
        operation = self.rng.choice(parents)
        self.spread *= 2
        fault = Fault(operation=operation, gap=self.rng.randrange(1, len(operation.steps)))
        return Plant(self._tuned(fault), [operation.point])

    def repeated_call(self) -> Plant:
        """Small calls that are not trivial, so that tens of repeats do it and not thousands."""
        small = [call for call in self.calls if len(list(call.spans())) <= 4]
        small.sort(key=_work_us, reverse=True)
        call = self.rng.choice(small[:4])
        fault = self._tuned(RepeatedCall(call=call))
        return Plant(fault, [span.point for span in call.spans()], "repeat_count")

    def rare_stall(self) -> Plant:
        operation, gap = self._any_gap()
        self.share = self.rng.uniform(*STALL_SHARE)
        fault = self._tuned(Fault(operation=operation, gap=gap), STALL_STRENGTH)
        return Plant(fault, [operation.point])

    def slow_link(self) -> Plant:
        links = [(call, call.client) for call in self.calls if call.client]
        if not links:
            raise NoPlace
        call, client = self.rng.choice(links)
        fault = self._tuned(SlowLink(call=call, outbound=self.rng.choice([0.0, 0.5, 1.0])))
        ends = client, call.callee
        return Plant(fault, [(one.service.name, other.name) for one in ends for other in ends])

    def slow_periods(self) -> Plant:
        operation, gap = self._any_gap()
        self.share = 1.0
        self.spread /= 2
        fault = SlowPeriods(operation=operation, gap=gap)
        self._tuned(fault)
        count = self.rng.randint(1, 5)
        lengths = [self.rng.uniform(0.2, 0.5) for _ in range(count)]  # each of its own slot
        starts = [slot + self.rng.uniform(0, 1 - length) for slot, length in enumerate(lengths)]
        fault.periods = [(at / count, (at + length) / count) for at, length in zip(starts, lengths)]
        fault.ramps = self.rng.random() < 0.5
        return Plant(fault, [operation.point])

    def interval_us(self, fault: Fault, requests: list[Request]) -> float:
        """The mean time between requests: 1 to 12 are in flight, or enough to load the queue."""
        if isinstance(fault, Queue):
            return self._loading_interval_us(fault, requests)
        mean_us = sum(kind.frequency * kind.typical_us for kind in self.system.types)
        return mean_us / log_uniform(self.rng, 1, 12)

    def _loading_interval_us(self, queue: Queue, requests: list[Request]) -> float:
        """Bisects on the real arrivals, as a busy queue takes long to reach its steady state."""
        entering = queue_users(self.system, queue, requests)[:20_000]
        (pilot,) = pilot_requests(self.rng, self.victim, 1)
        pilot.progress = queue.window[0]
        wanted_us = latency_us(pilot, queue) * log_uniform(self.rng, *QUEUE_STRENGTH)
        queue.entries_us.clear()
        low_us, high_us = 0.0, 2 * queue.amount
        for _ in range(12):
            middle_us = (low_us + high_us) / 2
            waits = queue.waits((request, request.arrival * middle_us) for request in entering)
            if sum(wait_us for wait_us, _ in waits) > wanted_us * len(entering):
                low_us = middle_us
            else:
                high_us = middle_us
        return high_us

    def _any_gap(self) -> tuple[Operation, int]:
        operation = self.rng.choice(self.operations)
        return operation, self.rng.randrange(len(operation.gaps_us))

    def _tuned(self, fault: Fault, strength: tuple[float, float] = STRENGTH) -> Fault:
        """Scales the fault until the requests that it strikes are as much slower as was drawn."""
        pilots = pilot_requests(self.rng, self.victim, 12)

        def mean_us(under: Fault) -> float:
            return statistics.fmean(latency_us(request, under) for request in pilots)

        healthy_us = mean_us(Fault())
        wanted_us = healthy_us * log_uniform(self.rng, *strength)
        for _ in range(40):
            ratio = (mean_us(fault) - healthy_us) / wanted_us
            if 0.95 < ratio < 1.1:
                break
            # Short of a parallel branch's slack a fault shows nothing, so steps are bounded.
            fault.amount /= max(ratio, 0.1) ** 0.7
        fault.share, fault.spread = self.share, self.spread
        return fault


def _work_us(call: Call) -> float:
    return sum(sum(operation.gaps_us) for operation in call.callee.awaited())


def queue_users(system: System, queue: Queue, requests: list[Request]) -> list[Request]:
    types = {kind for kind in system.types if queue.operation in set(kind.root.awaited())}
    return [request for request in requests if request.type in types and queue.strikes(request)]


_FAULTY: dict[str, Callable[[Planter], Plant]] = {
    "flag": Planter.flag,
    "queue": Planter.queue,
    "slow-host": Planter.slow_host,
    "own-time": Planter.own_time,
    "repeated-call": Planter.repeated_call,
    "rare-stall": Planter.rare_stall,
    "slow-link": Planter.slow_link,
}
CAUSES = list(_FAULTY)
RECIPES = {**_FAULTY, HEALTHY: Planter.healthy, SLOW_PERIODS: Planter.slow_periods}
