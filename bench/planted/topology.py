"""Draws a healthy system: services on skewed hosts, and a tree of calls per request type."""

import math
import statistics
from random import Random

from . import names
from .faults import Fault
from .model import Call, Host, Kind, Noise, Operation, RequestType, Service, System
from .simulation import latency_us
from .traffic import pilot_requests

MAX_SKEW_US = 40_000
MAX_HEALTHY_COV = 0.25
SPANS_PER_TYPE = (15, 36)  # repeats and detached work come on top


def log_uniform(rng: Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def draw_host(rng: Random) -> Host:
    return Host(f"node-{rng.getrandbits(24):06x}", rng.uniform(-MAX_SKEW_US, MAX_SKEW_US))


def draw_system(rng: Random, min_points: int) -> System:
    """Has 2 to 5 request types, and larger trees if that is what min_points takes."""
    count = max(rng.randint(2, 5), min(5, min_points // 50))
    min_spans = min_points // count
    while True:
        system = _Builder(rng, count, min_spans).system()
        if len(system.points()) < min_points:
            min_spans += 1 + min_spans // 20
        elif all(_measure_healthy(rng, kind) for kind in system.types):
            return system


def _measure_healthy(rng: Random, kind: RequestType) -> bool:
    """Notes the type's latency. By chance one noisy span can dominate, which is not healthy."""
    latencies = [latency_us(request, Fault()) for request in pilot_requests(rng, kind, 80)]
    kind.typical_us = statistics.fmean(latencies)
    return statistics.pstdev(latencies) <= MAX_HEALTHY_COV * kind.typical_us


class _Builder:
    def __init__(self, rng: Random, type_count: int, min_spans: int) -> None:
        self.rng = rng
        self.sizes = [max(min_spans, rng.randint(*SPANS_PER_TYPE)) for _ in range(type_count)]
        hosts = [draw_host(rng) for _ in range(rng.randint(5, 12))]
        service_count = min(len(names.SERVICES), rng.randint(5, 9) + min_spans // 6)
        self.services = [
            Service(name, rng.sample(hosts, rng.randint(1, 3)))
            for name in rng.sample(names.SERVICES, service_count)
        ]
        self.gateway = Service("gateway", rng.sample(hosts, rng.randint(1, 3)))
        self.taken: set[tuple[str, str]] = set()
        self.shareable: list[Operation] = []  # of earlier types, and not yet in this one
        self.scale_us = 0.0  # a leaf's typical time in this type

    def system(self) -> System:
        # Fastest first, so that a shared operation never dwarfs the type that borrows it.
        base_us = log_uniform(self.rng, 500, 4000)
        scales = sorted(base_us * log_uniform(self.rng, 1, 8) for _ in self.sizes)
        weights = [log_uniform(self.rng, 1, 5) for _ in self.sizes]
        types: list[RequestType] = []
        for size, self.scale_us, weight in zip(self.sizes, scales, weights):
            earlier = dict.fromkeys(each for kind in types for each in kind.root.awaited())
            self.shareable = [each for each in earlier if each.service is not self.gateway]
            types.append(RequestType(self._root(size), weight / sum(weights)))
        return System(types)

    def _name(self, pattern: str) -> str:
        """No two operations are made of the same words, until the words run short."""
        verb, noun = self.rng.choice(names.VERBS), self.rng.choice(names.NOUNS)
        while (verb, noun) in self.taken:
            noun += "_" + self.rng.choice(names.NOUNS)
        self.taken.add((verb, noun))
        return pattern.format(verb=verb, noun=noun)

    def _root(self, size: int) -> Operation:
        method, route = self.rng.choice(["GET", "POST"]), self._name("/api/{noun}/{verb}")
        root = self._operation([self.gateway], f"{method} {route}", Kind.SERVER, size)
        root.decoys += [
            ("http.request.method", (method,)),
            ("http.route", (route,)),
            ("request.id", Noise.IDENTIFIER),
        ]
        for parent in self.rng.sample(list(root.awaited()), self.rng.randint(1, 2)):
            self._detach_work(parent if parent.steps else root)
        return root

    def _operation(self, stack: list[Service], name: str, kind: Kind, size: int) -> Operation:
        """Makes a tree of about `size` spans, in the last service of the stack."""
        rng = self.rng
        operation = Operation(stack[-1], name, kind, spread=rng.uniform(0.1, 0.5))
        operation.decoys = rng.sample(names.DECOYS, rng.choice([0, 0, 0, 1, 1, 2]))
        left = size - 1
        while left > 0:
            call = self._call(stack, rng.randint(1, min(left, max(2, size * 2 // 3))))
            left -= len(list(call.spans()))
            if operation.steps and rng.random() < 0.3:
                operation.steps[-1].append(call)
            else:
                operation.steps.append([call])
        gap_us = self.scale_us * (0.15 if operation.steps else 1)
        gap_count = len(operation.steps) + 1
        operation.gaps_us = [gap_us * rng.lognormvariate(0, 0.7) for _ in range(gap_count)]
        return operation

    def _call(self, stack: list[Service], size: int) -> Call:
        rng = self.rng
        others = [service for service in self.services if service not in stack]
        if size >= 2 and others and rng.random() < 0.7:
            call = self._remote_call(stack, rng.choice(others), size)
        elif size == 1 and rng.random() < 0.4:
            query = self._name("SELECT {noun}_{verb}")
            call = Call(self._operation(stack, query, Kind.CLIENT, 1))
        else:
            call = Call(self._operation(stack, self._name("{verb}_{noun}"), Kind.INTERNAL, size))
        if size <= 2 and rng.random() < 0.15:
            fewest = rng.randint(1, 2)
            call.repeats = tuple(range(fewest, fewest + rng.randint(2, 3)))
        return call

    def _remote_call(self, stack: list[Service], service: Service, size: int) -> Call:
        callee = self._borrow(stack, size - 1) if self.rng.random() < 0.3 else None
        if callee is None:
            pattern = self.rng.choice(["POST /{noun}/{verb}", service.name + ".Api/{verb}_{noun}"])
            callee = self._operation([*stack, service], self._name(pattern), Kind.SERVER, size - 1)
        # As in OpenTelemetry: an RPC has one name at both ends, an HTTP client only its method.
        name = "POST" if callee.name.startswith("POST") else callee.name
        client = Operation(stack[-1], name, Kind.CLIENT)
        return Call(callee, client, link_us=log_uniform(self.rng, 80, 600))

    def _borrow(self, stack: list[Service], max_size: int) -> Operation | None:
        fitting = [
            each
            for each in self.shareable
            if each.kind is Kind.SERVER
            and each.service not in stack
            and len(list(each.spans())) <= max_size
        ]
        if not fitting:
            return None
        chosen = self.rng.choice(fitting)
        used = set(chosen.awaited())
        self.shareable = [each for each in self.shareable if used.isdisjoint(each.awaited())]
        return chosen

    def _detach_work(self, parent: Operation) -> None:
        """Adds work that nobody waits for, longer and far noisier than the request."""
        if self.rng.random() < 0.5:
            service, kind = self.rng.choice(self.services), Kind.CONSUMER
            name = self._name("process {noun}.{verb}")
        else:
            service, kind, name = parent.service, Kind.INTERNAL, self._name("{verb}_{noun}")
        median_us = self.scale_us * log_uniform(self.rng, 3, 60)
        work = Operation(service, name, kind, [median_us], spread=self.rng.uniform(1.0, 1.6))
        parent.detached[self.rng.randrange(len(parent.gaps_us))] = work
