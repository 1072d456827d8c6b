"""What a simulated system is made of. Times are microseconds; parts compare by identity."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto

Value = bool | int | str
Attribute = tuple[str, Value]
Point = tuple[str, str]  # a service and a span name


class Kind(IntEnum):
    """Span kinds, numbered as in OTLP."""

    INTERNAL = 1
    SERVER = 2
    CLIENT = 3
    CONSUMER = 5


class Noise(Enum):
    """Attributes that cause nothing, besides those drawn from a list of values."""

    IDENTIFIER = auto()
    NUMBER = auto()
    DURATION = auto()  # the span's own duration, restated


Decoy = tuple[str, Noise | tuple[Value, ...]]


@dataclass(eq=False)
class Host:
    name: str
    skew_us: float


@dataclass(eq=False)
class Service:
    name: str
    hosts: list[Host]


@dataclass(eq=False)
class Operation:
    """A span. Its steps run in turn, the calls of one step in parallel.

    Own time lies before each step and after the last, so there is one more gap than steps.
    """

    service: Service
    name: str
    kind: Kind
    gaps_us: list[float] = field(default_factory=list)  # medians
    spread: float = 0.0  # sigma of the log-normal gaps
    steps: list[list[Call]] = field(default_factory=list)
    detached: dict[int, Operation] = field(default_factory=dict)  # started after this gap
    decoys: list[Decoy] = field(default_factory=list)

    @property
    def point(self) -> Point:
        return self.service.name, self.name

    def calls(self) -> list[Call]:
        return [call for step in self.steps for call in step]

    def awaited(self) -> Iterator[Operation]:
        """This operation, and all beneath it that it waits for, without client spans of links."""
        yield self
        for call in self.calls():
            yield from call.callee.awaited()

    def spans(self) -> Iterator[Operation]:
        yield self
        yield from self.detached.values()
        for call in self.calls():
            yield from call.spans()


@dataclass(eq=False)
class Call:
    """A call that is waited for. One to another service has a client span and a link."""

    callee: Operation
    client: Operation | None = None
    link_us: float = 0.0  # median, each way
    repeats: tuple[int, ...] = (1,)  # equally likely counts

    def spans(self) -> Iterator[Operation]:
        if self.client:
            yield self.client
        yield from self.callee.spans()


@dataclass(eq=False)
class RequestType:
    root: Operation
    frequency: float
    typical_us: float = 0.0  # mean latency when healthy


@dataclass
class System:
    types: list[RequestType]

    def points(self) -> set[Point]:
        return {span.point for kind in self.types for span in kind.root.spans()}


@dataclass(eq=False, slots=True)
class Request:
    """All chance in a request is fixed here, so it can be run again with another fault."""

    type: RequestType
    trace_id: int
    arrival: float = 0.0  # in mean intervals between requests
    progress: float = 0.0  # how far through the run, from 0 to 1
    luck: float = 0.0  # uniform; a fault strikes the requests with the least
    severity: float = 0.0  # standard normal: how hard it strikes
    fails_in: Operation | None = None


# Operation, host, id, parent's id (0 for none), true start and end, failed, planted attribute.
Span = tuple[Operation, Host, int, int, float, float, bool, Attribute | None]
