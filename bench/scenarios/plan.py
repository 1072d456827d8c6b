"""The causes, and the sizes and rates that a seed gives each."""

import math
import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Cause:
    function: str | None
    wait: str | None
    requests_per_s: tuple[float, float] = 100, 500
    share: tuple[float, float] = 0.03, 0.3
    size_ms: tuple[float, float] = 4, 40
    max_busy: float = math.inf  # the threads that it keeps busy, on average


# A lock's share is of the time that it is held, and a hog's of the time that it runs. A quota's is
# what it allows beyond the mean use, and its size is its period.
CAUSES = {
    "lock": Cause("lookup_session", "lock", size_ms=(8, 40)),
    # Enough orders queue behind each recount that they lose more time than it takes.
    "request_lock": Cause("reserve_stock", "lock", (300, 500), size_ms=(20, 40)),
    "hog": Cause("scale_thumbnail", "runqueue", (100, 130), (0.25, 0.4), (6, 15)),
    "quota": Cause("compress_page", "throttled", (100, 130), (0.45, 0.6), (30, 60)),
    "disk": Cause("append_journal", "disk", max_busy=0.3),
    "page_fault": Cause("expand_catalog", "page_fault", max_busy=0.15),
    "network": Cause("fetch_exchange_rate", "network"),
    "sleep": Cause("respect_rate_limit", "sleep"),
    "compute": Cause("score_offers", "cpu", max_busy=0.15),
    "endless_loop": Cause("resolve_alias", "cpu"),
    "none": Cause(None, None),
}

NODE_FLAGS = {"node": ["--perf-basic-prof"],
              "uninlined": ["--perf-basic-prof", "--no-turbo-inlining"]}
SERVERS = "dynamic", "static", *NODE_FLAGS  # all but the first need --no-inject
LOOP_MAX_BUSY = 0.3  # an event loop has but one thread to spend


def applies(name: str, server: str) -> bool:
    """An event loop's requests hold no lock against each other."""
    return name != "request_lock" or server not in NODE_FLAGS


@dataclass(frozen=True)
class Plan:
    cause: str
    seed: int
    requests_per_s: float
    share: float
    size_ms: float
    server: str = "dynamic"

    def __str__(self) -> str:
        return (f"{self.cause}, seed {self.seed} ({self.requests_per_s:.0f} requests a second, "
                f"share {self.share:.0%}, size {self.size_ms:.0f} ms)")


def draw(name: str, seed: int, server: str = "dynamic") -> Plan:
    cause = CAUSES[name]
    max_busy = LOOP_MAX_BUSY if name == "sleep" and server in NODE_FLAGS else cause.max_busy
    chance = random.Random(f"{name} {seed}")
    while True:
        rate, share, size_ms = (math.exp(chance.uniform(math.log(least), math.log(most)))
                                for least, most in (cause.requests_per_s, cause.share,
                                                    cause.size_ms))
        if rate * share * size_ms / 1000 <= max_busy:
            return Plan(name, seed, rate, share, size_ms, server)
