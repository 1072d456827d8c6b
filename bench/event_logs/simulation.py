"""The true times of one request's events."""

import heapq
import random
from dataclasses import dataclass, field

from .system import Point, System, Task

WAKE_UP_US = 5
MAX_ITEMS = 5
MAX_ROUNDS = 4


@dataclass(frozen=True)
class Change:
    """To a segment's work. It draws no random number, so the requests stay the same otherwise."""
    segment: str = ""
    add_us: float = 0
    factor: float = 1

    @staticmethod
    def parse(text: str) -> "Change":
        """SEGMENT=+100ms, SEGMENT=-2ms or SEGMENT=0.5x"""
        segment, _, amount = text.rpartition("=")
        if amount.endswith("x"):
            return Change(segment, factor=float(amount[:-1]))
        return Change(segment, add_us=1000 * float(amount.removesuffix("ms")))


@dataclass
class Event:
    task: Task
    name: str
    item: str
    time_us: float = 0
    missing: int = 0  # causes that have not happened yet
    lock: int | None = None  # taken with this event, and held until the task's next
    held_us: float = 0
    effects: list[tuple[int, float]] = field(default_factory=list)  # an event, and its delay


class Request:
    def __init__(self, system: System, change: Change, rng: random.Random) -> None:
        self.system, self.change, self.rng = system, change, rng
        self.events: list[Event] = []
        self.first: dict[Point, int] = {}  # where a point occurs first, and last
        self.last: dict[Point, int] = {}

    def link(self, cause: int, effect: int, delay_us: float) -> None:
        self.events[cause].effects.append((effect, delay_us))
        self.events[effect].missing += 1

    def send(self, cause: int, effect: int) -> None:
        is_local = self.events[cause].task.machine == self.events[effect].task.machine
        least_us = WAKE_UP_US if is_local else self.system.network_us
        self.link(cause, effect, least_us * (1 + self.system.jitter * self.rng.expovariate(1)))

    def work_us(self, task: Task, start: int, end: int) -> float:
        work_us = task.work_us[min(start, end)] * self.rng.lognormvariate(0, task.spread)
        if task.segment(start, end) == self.change.segment:
            work_us = work_us * self.change.factor + self.change.add_us
        return max(work_us, 1)

    def add_task(self, index: int, item: str = "") -> tuple[int, int]:
        """Returns its first and last event."""
        task, first = self.system.tasks[index], len(self.events)
        steps = list(range(len(task.events)))
        if task.loops:
            steps[1:3] = [1, 2] * self.rng.randint(1, MAX_ROUNDS)
        for position, step in enumerate(steps):
            here = len(self.events)
            self.events.append(Event(task, task.events[step], item, lock=task.locks.get(step)))
            self.first.setdefault((index, step), here)
            self.last[index, step] = here
            if position:
                self.events[here - 1].held_us = self.work_us(task, steps[position - 1], step)
                self.link(here - 1, here, self.events[here - 1].held_us)
        return first, len(self.events) - 1

    def add_pipeline(self, stages: list[int]) -> None:
        """A stage takes the items in order, each once the stage before is done with it."""
        items = range(self.rng.randint(2, MAX_ITEMS))
        runs = [[self.add_task(stage, f"item{item}") for item in items] for stage in stages]
        for stage, stage_runs in enumerate(runs):
            for item, (start, _) in enumerate(stage_runs):
                if item:
                    self.send(stage_runs[item - 1][1], start)
                if stage:
                    self.send(runs[stage - 1][item][1], start)

    def causes_of(self, point: Point) -> list[int]:
        """What would have waited for an absent task waits for that task's causes."""
        causes = []
        for source in self.system.waits.get(point, []):
            is_present = source in self.last
            causes += [self.last[source]] if is_present else self.causes_of((source[0], 0))
        return causes

    def lay_out(self) -> None:
        for index, task in enumerate(self.system.tasks):
            if task.pipeline is None and self.rng.random() < task.chance:
                self.add_task(index)
        for stages in self.system.pipelines:
            self.add_pipeline(stages)
        for point, effect in self.first.items():
            for cause in self.causes_of(point):
                self.send(cause, effect)

    def run(self) -> None:
        ready, free_us = [(0.0, 0)], dict[int, float]()
        while ready:
            event = self.events[heapq.heappop(ready)[1]]
            if event.lock is not None:
                event.time_us = max(event.time_us, free_us.get(event.lock, 0))
                free_us[event.lock] = event.time_us + event.held_us + self.system.network_us
            for index, delay_us in event.effects:
                effect = self.events[index]
                effect.time_us = max(effect.time_us, event.time_us + delay_us)
                effect.missing -= 1
                if not effect.missing:
                    heapq.heappush(ready, (effect.time_us, index))


def simulate(system: System, change: Change, rng: random.Random) -> list[Event]:
    request = Request(system, change, rng)
    request.lay_out()
    request.run()
    return request.events
