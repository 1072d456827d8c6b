"""Draws requests: Poisson arrivals of mixed types, of which a few fail."""

from random import Random

from .model import Request, RequestType, System


def draw_requests(rng: Random, system: System, count: int) -> list[Request]:
    failure_rate = rng.uniform(0.002, 0.015)
    by_type: dict[RequestType, list[Request]] = {kind: [] for kind in system.types}
    requests = []
    arrival = 0.0
    types = rng.choices(system.types, [kind.frequency for kind in system.types], k=count)
    for index, kind in enumerate(types):
        arrival += rng.expovariate(1)
        request = Request(kind, rng.getrandbits(128), arrival, index / count)
        request.severity = rng.gauss(0, 1)
        if rng.random() < failure_rate:
            request.fails_in = rng.choice(list(kind.root.awaited()))
        requests.append(request)
        by_type[kind].append(request)
    for alike in by_type.values():
        _deal_luck(rng, alike)
    return requests


def _deal_luck(rng: Random, requests: list[Request]) -> None:
    """Deals evenly spaced values, so that a fault of 1% strikes 1% and never, by chance, none."""
    rng.shuffle(requests)
    for rank, request in enumerate(requests):
        request.luck = (rank + 0.5) / len(requests)


def pilot_requests(rng: Random, kind: RequestType, count: int) -> list[Request]:
    """Requests for measuring a system. None fails, and any fault strikes them all."""
    return [Request(kind, rng.getrandbits(128)) for _ in range(count)]
