"""How each cause changes a request. Where it sits and how strong it is are planting's choice."""

import heapq
import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .model import Attribute, Call, Host, Operation, Request, Service, Value


@dataclass(kw_only=True)
class Fault:
    """The hooks of the simulation, each called only at the part named here. This one is inert."""

    operation: Operation | None = None  # own_time(), in the gap below
    gap: int = 0
    carrier: Operation | None = None  # attribute()
    call: Call | None = None  # extra_repeats() and link_delays()
    service: Service | None = None  # placement()

    amount: float = 1.0  # in the fault's own unit: time, repeats or a factor
    share: float = 1.0  # of the requests that pass
    spread: float = 0.0  # sigma of the log-normal amount
    window: tuple[float, float] = (0.0, 1.0)  # the part of the run in which it acts

    def strikes(self, request: Request) -> bool:
        return request.luck < self.share and self.window[0] <= request.progress < self.window[1]

    def dose(self, request: Request) -> float:
        if not self.strikes(request):
            return 0.0
        return self.amount * math.exp(self.spread * request.severity)

    def own_time(self, request: Request, now_us: float, natural_us: float) -> float:
        return natural_us + self.dose(request)

    def attribute(self, request: Request) -> Attribute | None:
        return None

    def extra_repeats(self, request: Request) -> int:
        return 0

    def link_delays(self, request: Request) -> tuple[float, float]:
        return 0.0, 0.0

    def placement(self, request: Request, usual: Host) -> tuple[Host, float]:
        """The host that serves this request, and the factor on own times there."""
        return usual, 1.0


@dataclass(kw_only=True)
class Flag(Fault):
    name: str
    values: tuple[Value, Value]  # fast, slow

    def attribute(self, request: Request) -> Attribute:
        return self.name, self.values[self.strikes(request)]


@dataclass(kw_only=True)
class SlowHost(Fault):
    """One more replica, which takes its share of requests also while it is well."""

    host: Host

    def placement(self, request: Request, usual: Host) -> tuple[Host, float]:
        if request.luck >= self.share:
            return usual, 1.0
        return self.host, 1.0 + self.dose(request)


class RepeatedCall(Fault):
    def extra_repeats(self, request: Request) -> int:
        return math.ceil(self.dose(request))


@dataclass(kw_only=True)
class SlowLink(Fault):
    outbound: float  # the part of the delay that is on the way there

    def link_delays(self, request: Request) -> tuple[float, float]:
        delay_us = self.dose(request)
        return delay_us * self.outbound, delay_us * (1 - self.outbound)


@dataclass(kw_only=True)
class SlowPeriods(Fault):
    """Everything that passes during a period is slow, and nothing waits for anything else."""

    periods: list[tuple[float, float]] = field(default_factory=lambda: [(0.0, 1.0)])
    ramps: bool = False

    def dose(self, request: Request) -> float:
        for start, end in self.periods:
            if start <= request.progress < end:
                phase = (request.progress - start) / (end - start)
                height = 1 - abs(2 * phase - 1) if self.ramps else 1.0
                return height * super().dose(request)
        return 0.0


@dataclass(kw_only=True)
class Queue(Fault):
    """A FIFO in a leaf span, whose time becomes the wait plus a service time of `amount`.

    A wait depends on other requests, so they are run twice: once to note when each
    enters, and again after serve() has worked out the waits.
    """

    servers: int
    length_name: str | None
    entries_us: dict[Request, float] = field(default_factory=dict)
    outcomes: dict[Request, tuple[float, int]] = field(default_factory=dict)

    def waits(self, entries: Iterable[tuple[Request, float]]) -> Iterator[tuple[float, int]]:
        """For entries in order of time: the wait, and how many were waiting already."""
        free_at_us = [0.0] * self.servers
        waiting: deque[float] = deque()
        for request, entry_us in entries:
            while waiting and waiting[0] <= entry_us:
                waiting.popleft()
            start_us = max(entry_us, free_at_us[0])
            heapq.heapreplace(free_at_us, start_us + self.dose(request))
            yield start_us - entry_us, len(waiting)
            waiting.append(start_us)

    def serve(self) -> None:
        entries = sorted(self.entries_us.items(), key=lambda entry: entry[1])
        self.outcomes = dict(zip((request for request, _ in entries), self.waits(entries)))

    def own_time(self, request: Request, now_us: float, natural_us: float) -> float:
        if not self.strikes(request):
            return natural_us
        self.entries_us[request] = now_us
        wait_us, _ = self.outcomes.get(request, (0.0, 0))
        return wait_us + self.dose(request)

    def attribute(self, request: Request) -> Attribute | None:
        _, length = self.outcomes.get(request, (0.0, 0))
        return (self.length_name, length) if self.length_name else None
