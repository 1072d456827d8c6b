"""Runs one request through a system, in true time. The same request gives the same spans."""

from math import exp
from random import Random
from statistics import NormalDist

from .faults import Fault
from .model import Call, Host, Kind, Operation, Request, Service, Span

# Looking a quantile up is several times as fast as Random.gauss(), and this is the inner loop.
_QUANTILE_BITS = 14
_QUANTILES = [
    NormalDist().inv_cdf((rank + 0.5) / 2**_QUANTILE_BITS) for rank in range(2**_QUANTILE_BITS)
]
_LINK_SPREAD = 0.3
_DISPATCH_US = 15.0  # between starting two parallel calls, or two repeats
_BROKER_US = 2000.0


def simulate(request: Request, fault: Fault, start_us: float) -> list[Span]:
    run = _Run(request, fault)
    run.operation(request.type.root, 0, start_us)
    return run.spans


def latency_us(request: Request, fault: Fault) -> float:
    return _Run(request, fault).operation(request.type.root, 0, 0.0)[0]


class _Run:
    """Methods that run something return when it ended and whether it failed."""

    def __init__(self, request: Request, fault: Fault) -> None:
        self.request = request
        self.fault = fault
        self.rng = Random(request.trace_id)
        self.bits = self.rng.getrandbits
        self.placements: dict[Service, tuple[Host, float]] = {}
        self.spans: list[Span] = []

    def noise(self, spread: float) -> float:
        return exp(spread * _QUANTILES[self.bits(_QUANTILE_BITS)])

    def place(self, service: Service) -> tuple[Host, float]:
        """A request stays with one replica of each service."""
        placement = self.placements.get(service)
        if placement is None:
            placement = self.rng.choice(service.hosts), 1.0
            if service is self.fault.service:
                placement = self.fault.placement(self.request, placement[0])
            self.placements[service] = placement
        return placement

    def operation(self, operation: Operation, parent: int, start_us: float) -> tuple[float, bool]:
        request, fault = self.request, self.fault
        host, slowdown = self.place(operation.service)
        span_id = self.bits(64) | 1
        now_us, failed = start_us, operation is request.fails_in
        started = []
        for gap, median_us in enumerate(operation.gaps_us):
            own_us = median_us * slowdown * self.noise(operation.spread)
            if operation is fault.operation and gap == fault.gap:
                own_us = fault.own_time(request, now_us, own_us)
            now_us += own_us
            if failed:
                break
            if gap in operation.detached:
                started.append((operation.detached[gap], now_us))
            if gap < len(operation.steps):
                now_us, failed = self.step(operation.steps[gap], span_id, now_us)
        for work, work_start_us in started:
            self.detached(work, span_id, work_start_us, now_us)
        attribute = fault.attribute(request) if operation is fault.carrier else None
        self.spans.append((operation, host, span_id, parent, start_us, now_us, failed, attribute))
        return now_us, failed

    def step(self, calls: list[Call], parent: int, start_us: float) -> tuple[float, bool]:
        end_us, any_failed = start_us, False
        for call in calls:
            count = self.rng.choice(call.repeats) if len(call.repeats) > 1 else 1
            if call is self.fault.call:
                count += self.fault.extra_repeats(self.request)
            now_us = start_us
            for _ in range(count):
                now_us, failed = self.call(call, parent, now_us + _DISPATCH_US)
                if failed:
                    any_failed = True
                    break
            end_us = max(end_us, now_us)
            start_us += _DISPATCH_US
        return end_us, any_failed

    def call(self, call: Call, parent: int, start_us: float) -> tuple[float, bool]:
        if call.client is None:
            return self.operation(call.callee, parent, start_us)
        there_us = back_us = 0.0
        if call is self.fault.call:
            there_us, back_us = self.fault.link_delays(self.request)
        there_us += call.link_us * self.noise(_LINK_SPREAD)
        back_us += call.link_us * self.noise(_LINK_SPREAD)
        host, _ = self.place(call.client.service)
        span_id = self.bits(64) | 1
        end_us, failed = self.operation(call.callee, span_id, start_us + there_us)
        end_us += back_us
        self.spans.append((call.client, host, span_id, parent, start_us, end_us, failed, None))
        return end_us, failed

    def detached(self, work: Operation, parent: int, start_us: float, parent_end_us: float) -> None:
        """A consumer ends when it will; any other detached child outlives its parent."""
        duration_us = work.gaps_us[0] * self.noise(work.spread)
        if work.kind is Kind.CONSUMER:
            start_us += _BROKER_US * self.noise(work.spread)
            end_us = start_us + duration_us
        else:
            end_us = max(start_us + duration_us, parent_end_us + duration_us / 4)
        host, _ = self.place(work.service)
        self.spans.append((work, host, self.bits(64) | 1, parent, start_us, end_us, False, None))
