"""Seeded workloads with known causes, as OTLP JSON lines."""

import heapq
import itertools
import json
from dataclasses import dataclass, field
from random import Random

from trace_files import lines

EPOCH_NS = 1_710_496_800 * 10**9  # 2024-03-15T10:00:00Z
KINDS = {"server": 2, "client": 3, "consumer": 5}


@dataclass
class Call:
    """A span. It spends `own_ms` around its children, which run in turn unless `parallel`."""

    name: str
    own_ms: float
    children: list = field(default_factory=list)
    service: str = ""  # by default, its parent's
    attributes: dict = field(default_factory=dict)
    host: str = ""
    kind: str = ""
    parallel: bool = False
    failed: bool = False
    trace_state: str = ""


def rpc(service, name, own_ms, children=(), link_ms=0.2, **details):
    server = Call(name, own_ms, list(children), service, kind="server", **details)
    return Call(f"call {service}", link_ms, [server], kind="client")


def key_values(attributes):
    names = {bool: "boolValue", int: "intValue", float: "doubleValue", str: "stringValue"}
    return [{"key": key, "value": {names[type(value)]: value}} for key, value in attributes.items()]


def lay_out(call, start_ms, parent, numbers, out):
    """Appends the call's records to `out`, and returns its end."""
    trace_id, parent_id, resource = parent
    span_id = f"{next(numbers):016x}"
    if call.service:
        resource = {"service.name": call.service, "host.name": call.host or call.service}
    end_ms = children_start_ms = start_ms + call.own_ms / 2
    for child in call.children:
        child_end_ms = lay_out(child, children_start_ms if call.parallel else end_ms,
                               (trace_id, span_id, resource), numbers, out)
        end_ms = end_ms if child.kind == "consumer" else max(end_ms, child_end_ms)
    end_ms += call.own_ms / 2
    span = {"traceId": trace_id, "spanId": span_id, "parentSpanId": parent_id, "name": call.name,
            "kind": KINDS.get(call.kind, 1), "attributes": key_values(call.attributes),
            "startTimeUnixNano": str(EPOCH_NS + round(start_ms * 1e6)),
            "endTimeUnixNano": str(EPOCH_NS + round(end_ms * 1e6)),
            "traceState": call.trace_state, "status": {"code": 2 if call.failed else 0}}
    out.append({"resource": {"attributes": key_values(resource)},
                "scopeSpans": [{"spans": [span]}]})
    return end_ms


class Moment(Random):
    """Chance, and where in the workload the request that is being made stands."""

    index = 0
    now_ms = 0.0

    def about(self, ms):
        return ms * self.lognormvariate(0, 0.08)


def record(make_request, count=400, gap_ms=100, seed=1):
    """Calls `make_request(moment)` for each of `count` Poisson arrivals."""
    moment = Moment(seed)
    documents = []
    for moment.index in range(count):
        moment.now_ms += moment.expovariate(1 / gap_ms)
        records = []
        lay_out(make_request(moment), moment.now_ms, (f"{moment.getrandbits(128):032x}", "", {}),
                itertools.count(1), records)
        documents.append({"resourceSpans": records})
    return lines(documents)


def as_one_document(recording):
    return {"resourceSpans": [group for line in recording.splitlines()
                              for group in json.loads(line)["resourceSpans"]]}


class Pool:
    """Servers that take their work first come, first served."""

    def __init__(self, size):
        self.free_at_ms = [0.0] * size

    def stay_ms(self, now_ms, work_ms):
        end_ms = max(now_ms, heapq.heappop(self.free_at_ms)) + work_ms
        heapq.heappush(self.free_at_ms, end_ms)
        return end_ms - now_ms


def checkout(moment, query=None, **details):
    """A request of about 30 ms. `query` stands in for its deepest call."""
    query = query or Call("query", moment.about(8))
    stock = [Call("parse", moment.about(1)), Call("load", moment.about(1), [query])]
    return Call("GET /checkout", moment.about(4), service="web", **details, children=[
        rpc("auth", "verify", moment.about(5)),
        rpc("stock", "reserve", moment.about(4), stock),
        Call("render", moment.about(7), [Call("escape", moment.about(0.01))]),
    ])


def cache_misses(moment, chance=0.3, **details):
    missed = moment.random() < chance
    attributes = {"cached": not missed, "shard": moment.randrange(4)}
    return checkout(moment, Call("query", moment.about(60 if missed else 8), [], "", attributes),
                    **details)
