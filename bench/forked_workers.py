"""An event log in which clocks are hard to correct: a caller forks workers, each on a machine of
its own, that take turns at one lock and reply into one join. No reply and no handover decides a
time in more than some of the requests."""

import random
import statistics
from dataclasses import dataclass
from typing import TextIO

from event_logs import Truth
from event_logs.output import EPOCH_US, HEADERS


@dataclass(frozen=True)
class Fork:
    seed: int = 1
    requests: int = 1000
    workers: int = 3
    skew_ms: tuple[float, float] = (-50, 50)  # the range of the workers' clocks, from the caller's
    work_us: tuple[float, float, float] = (3000, 5000, 2000)  # before the lock, in it, and after
    spread: float = 0.3  # of the logarithm of the work
    has_tails: bool = True  # lags are exponential, not uniform
    extra_hold_us: float = 0  # of the first worker


def simulate(fork: Fork, rng: random.Random) -> list[tuple[int, str, float]]:
    """The machine, name and time of each event. The caller's machine is 0."""
    def lag_us() -> float:
        return 200 + 100 * (rng.expovariate(1) if fork.has_tails else rng.uniform(0, 2))

    def work_us(usual_us: float) -> float:
        return usual_us * rng.lognormvariate(0, fork.spread)

    before_us, held_us, after_us = fork.work_us
    sent_us = work_us(1000)
    events = [(0, "begin", 0.0), (0, "fork", sent_us)]
    starts = {worker: sent_us + lag_us() for worker in range(1, fork.workers + 1)}
    arrivals = sorted((start + work_us(before_us), worker) for worker, start in starts.items())
    free_us = joined_us = 0.0
    for arrival_us, worker in arrivals:
        locked_us = max(arrival_us, free_us)
        unlocked_us = locked_us + work_us(held_us) + fork.extra_hold_us * (worker == 1)
        replied_us = unlocked_us + work_us(after_us)
        free_us, joined_us = unlocked_us + lag_us(), max(joined_us, replied_us + lag_us())
        events += [(worker, "start", starts[worker]), (worker, "lock", locked_us),
                   (worker, "unlock", unlocked_us), (worker, "reply", replied_us)]
    return events + [(0, "join", joined_us), (0, "end", joined_us + work_us(1000))]


def generate(fork: Fork, out: TextIO) -> Truth:
    """Of the relations, the truth has only the exclusions."""
    rng = random.Random(f"fork {fork.seed}")
    workers = range(1, fork.workers + 1)
    offsets_us = [0.0] + [1000 * rng.uniform(*fork.skew_ms) for _ in workers]
    latencies_us = []
    out.write(HEADERS["csv"])
    for request in range(fork.requests):
        events = simulate(fork, rng)
        latencies_us.append(events[-1][2])
        for machine, event, time_us in events:
            logged_us = EPOCH_US + round(200_000 * request + time_us + offsets_us[machine])
            task = f"worker{machine}" if machine else "caller"
            out.write(f"r{request},host{machine},{logged_us},{task},{event},\n")
    holds = [f"worker{worker}:lock->unlock" for worker in workers]
    return Truth([], [], [(a, b) for a in holds for b in holds if a < b], [], [], [],
                 offsets_us={f"host{i}": offset for i, offset in enumerate(offsets_us)},
                 drifts_ppm={f"host{i}": 0 for i in range(len(offsets_us))},
                 mean_us=statistics.fmean(latencies_us))
