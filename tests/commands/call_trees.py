"""Requests written as trees of calls, and laid out in time as a span table."""

import csv
import io
import itertools
import json
from dataclasses import dataclass, field

from trace_files import EPOCH_US, HEADER


@dataclass
class Call:
    """Its own time comes first, and then its calls in turn; or all at once, if `is_parallel`."""
    name: str
    own_us: float = 1000
    calls: list = field(default_factory=list)
    attributes: dict = field(default_factory=dict)
    process: dict = field(default_factory=dict)
    service: str = "web"
    fails: bool = False
    is_parallel: bool = False


def state(wait, own_us):
    return Call(f"({wait})", own_us, attributes={"pythia.wait": wait})


def lay_out(call, rows, trace, parent, start_us):
    """Returns when the call ends."""
    row = [f"{trace:x}", f"{len(rows) + 1:x}", parent, call.service, call.name, start_us]
    rows.append(row)
    end_us = first_us = start_us + round(call.own_us)
    for callee in call.calls:
        begin_us = first_us if call.is_parallel else end_us
        end_us = max(end_us, lay_out(callee, rows, trace, row[1], begin_us))
    row += [end_us, "ERROR" if call.fails else ""]
    row += map(json.dumps, (call.attributes, call.process))
    return end_us


def span_table(requests):
    """Request n, counted from 1, has the trace id n."""
    rows = [[*HEADER.split(","), "status", "attributes", "resource_attributes"]]
    for trace, request in zip(itertools.count(1), requests):
        lay_out(request, rows, trace, "", EPOCH_US + trace * 1_000_000)
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
