"""Trees of spans with attributes and forks, as OTLP, for the tests of queries."""

from dataclasses import dataclass, field
from itertools import count

from trace_files import EPOCH_US, lines
from workloads import key_values


@dataclass(eq=False)
class Node:
    """A span; or, without a name, a forked branch, whose end is None if it was never joined."""
    name: str | None
    start: int
    end: int | None
    children: list = field(default_factory=list)
    values: dict = field(default_factory=dict)
    service: str = "web"
    is_async: bool = False


def span(name, start, end, *children, service="web", is_async=False, **values):
    return Node(name, start, end, list(children), values, service, is_async)


def branch(fork, join, *children):
    return Node(None, fork, join, list(children))


def walk(root):
    """Each node's path from the root, in depth-first order."""
    paths = [(root,)]
    while paths:
        path = paths.pop()
        yield path
        paths += [path + (child,) for child in reversed(path[-1].children)]


def nanoseconds(time_us):
    return f"{EPOCH_US + time_us}000"


def fork_events(branches, numbers):
    return [{"name": name, "timeUnixNano": nanoseconds(time),
             "attributes": key_values({"branch": numbers[each]})}
            for each in branches
            for name, time in (("pythia.fork", each.start), ("pythia.join", each.end))
            if time is not None]


def records(root, trace):
    numbers = {}
    fresh = count(1)
    pending = [(root, None, [])]
    while pending:
        node, parent, branches = pending.pop()
        numbers[node] = next(fresh)
        inner = (node, []) if node.name else (parent, branches + [node])
        pending += [(child, *inner) for child in reversed(node.children)]
        if not node.name:
            continue
        marks = {"pythia.async": True} if node.is_async else {}
        yield node.service, {
            "traceId": f"{trace:032x}", "spanId": f"{numbers[node]:016x}", "name": node.name,
            "parentSpanId": f"{numbers[parent]:016x}" if parent else "",
            "startTimeUnixNano": nanoseconds(node.start), "endTimeUnixNano": nanoseconds(node.end),
            "attributes": key_values(node.values | marks), "events": fork_events(branches, numbers),
        }


def request(root, trace):
    """A service may be written "name@host"."""
    by_service = {}
    for service, record in records(root, trace):
        by_service.setdefault(service, []).append(record)
    return {"resourceSpans": [
        {"resource": {"attributes": key_values(dict(zip(("service.name", "host.name"),
                                                        service.split("@"))))},
         "scopeSpans": [{"spans": spans}]} for service, spans in by_service.items()]}


def otlp_lines(roots):
    return lines(request(root, trace) for trace, root in enumerate(roots, 1))
