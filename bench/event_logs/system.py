"""A random system: tasks, the events that each logs, and which event waits for which."""

import random
from dataclasses import dataclass, field

VERBS = ("parse", "auth", "fetch", "rank", "merge", "render", "store", "index", "price", "scan")
STEPS = ("opened", "checked", "loaded", "sent", "received", "decoded", "sorted", "written")

Point = tuple[int, int]  # a task, and one of its events


@dataclass(frozen=True)
class Shape:
    tasks: int = 20
    machines: int = 5
    replicas: int = 1  # of each machine; a request uses one of them
    clients: bool = False  # the first task runs on a machine that serves no other request
    calls: int = 3  # tasks that stop halfway to wait for another
    locks: int = 2
    pipelines: int = 1
    optional: int = 2
    loops: int = 1


@dataclass
class Task:
    name: str
    machine: int
    events: list[str]
    work_us: list[float]  # the median of each segment
    spread: float  # of the logarithm of the work
    chance: float = 1  # that a request runs it
    loops: bool = False  # it repeats its second segment
    pipeline: int | None = None
    locks: dict[int, int] = field(default_factory=dict)  # a segment, and the lock that it holds

    @property
    def last(self) -> int:
        return len(self.events) - 1

    @property
    def is_plain(self) -> bool:
        return self.chance == 1 and not self.loops and self.pipeline is None

    def segment(self, start: int, end: int | None = None) -> str:
        return f"{self.name}:{self.events[start]}->{self.events[start + 1 if end is None else end]}"


@dataclass
class System:
    shape: Shape
    network_us: float  # the least delay of a message
    jitter: float  # the mean of the further delay, as a share of that
    tasks: list[Task] = field(default_factory=list)
    waits: dict[Point, list[Point]] = field(default_factory=dict)
    pipelines: list[list[int]] = field(default_factory=list)


class Builder:
    def __init__(self, shape: Shape, rng: random.Random) -> None:
        self.rng = rng
        self.system = System(shape, rng.uniform(50, 400), rng.uniform(0.1, 1))

    def add(self, after: list[Point], segments: int = 0, work_us: float = 0) -> int:
        rng, tasks = self.rng, self.system.tasks
        segments = segments or rng.randint(1, 4)
        tasks.append(Task(
            f"{rng.choice(VERBS)}{len(tasks)}", rng.randrange(self.system.shape.machines),
            ["start", *rng.sample(STEPS, segments - 1), "end"],
            [work_us or 1000 * 10 ** rng.uniform(0, 1) for _ in range(segments)],
            rng.uniform(0.4, 0.8)))
        self.system.waits[len(tasks) - 1, 0] = after
        return len(tasks) - 1

    def end_of(self, task: int) -> Point:
        return task, self.system.tasks[task].last

    def pick_source(self) -> Point:
        """Mostly the end of a task; else a fork halfway through one."""
        tasks = self.system.tasks
        index = self.rng.choice([i for i, task in enumerate(tasks) if task.is_plain])
        halfway = self.rng.randint(1, tasks[index].last)
        is_fork = self.rng.random() < 0.3 and halfway not in tasks[index].locks
        return (index, halfway) if is_fork else self.end_of(index)

    def add_plain(self) -> None:
        self.add(sorted({self.pick_source() for _ in range(self.rng.choice((1, 1, 1, 2, 2, 3)))}))

    def add_call(self) -> None:
        caller = self.add([self.pick_source()], self.rng.randint(3, 4))
        self.system.tasks[caller].work_us[1] = 1  # it only waits
        self.system.waits[caller, 2] = [self.end_of(self.add([(caller, 1)]))]

    def add_lock(self, lock: int) -> None:
        """Tasks that start together, so that they do contend, and in either order."""
        source, work_us = self.pick_source(), self.rng.uniform(2000, 6000)
        for _ in range(self.rng.randint(2, 3)):
            task = self.add([source], self.rng.randint(2, 3), work_us)
            self.system.tasks[task].locks[1] = lock

    def add_pipeline(self) -> None:
        stages, after = [], [self.pick_source()]
        for _ in range(self.rng.randint(2, 3)):
            stages.append(self.add(after, self.rng.randint(1, 2), self.rng.uniform(1000, 3000)))
            self.system.tasks[-1].pipeline = len(self.system.pipelines)
            after = []
        self.system.pipelines.append(stages)

    def add_optional(self) -> None:
        self.system.tasks[self.add([self.pick_source()])].chance = self.rng.uniform(0.2, 0.8)

    def add_loop(self) -> None:
        self.system.tasks[self.add([self.pick_source()], 3)].loops = True

    def add_last(self) -> None:
        """The answer waits for everything, and runs where the request began."""
        system = self.system
        waited_for = {point for points in system.waits.values() for point in points}
        inner = {stage for stages in system.pipelines for stage in stages[:-1]}
        ends = [self.end_of(task) for task in range(len(system.tasks)) if task not in inner]
        self.add([end for end in ends if end not in waited_for])
        system.tasks[-1].machine = system.tasks[0].machine


def draw(shape: Shape, rng: random.Random) -> System:
    builder = Builder(shape, rng)
    builder.add([])
    parts = (["call"] * shape.calls + ["lock"] * shape.locks + ["pipeline"] * shape.pipelines
             + ["optional"] * shape.optional + ["loop"] * shape.loops)
    least = len(parts) + shape.calls + shape.locks + shape.pipelines + 2
    parts += ["plain"] * (shape.tasks - least)
    rng.shuffle(parts)
    for number, part in enumerate(parts):
        if part == "lock":
            builder.add_lock(number)
        else:
            getattr(builder, f"add_{part}")()
    builder.add_last()
    if shape.clients:
        builder.system.tasks[0].machine = builder.system.tasks[-1].machine = shape.machines
    return builder.system
