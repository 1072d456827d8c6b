"""Event logs for tests: small ones by hand, and a service whose shape is not the generator's."""

import csv
import io
import json
import random
from collections import Counter

from harness import pythia

EPOCH_US = 1_700_000_000_000_000
HEADER = ("request", "machine", "timestamp", "task", "event", "item")


def row(request, time_us, task, event, item="", machine="m"):
    return request, machine, EPOCH_US + round(time_us), task, event, item


def table(rows, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows([header, *rows])
    return text.getvalue()


def steps(requests, *events):
    """One task that logs the events a millisecond apart, in each of so many requests."""
    return [row(f"r{request}", 100_000 * request + 1000 * i, "job", event)
            for request in range(requests) for i, event in enumerate(events)]


def calls(requests, offsets_us, seed=1, clients=False):
    """A client calls a server, which calls a store and tells an auditor, who never answers.

    Work is normal and lags are uniform, so that no lag has a tail to show its direction.
    """
    rng, rows = random.Random(seed), []
    for request in range(requests):
        names = {"client": f"client{request}"} if clients else {}
        offsets = {**offsets_us, **({"client": rng.uniform(-1e7, 1e7)} if clients else {})}

        def log(task, event, time_us):
            rows.append(row(f"r{request}", time_us + offsets.get(task, 0), task, event,
                            machine=names.get(task, task)))
            return time_us

        def work():
            return max(rng.gauss(8000, 2000), 500)

        def lag():
            return rng.uniform(300, 700)

        sent = log("client", "send", 50_000 * request + rng.uniform(0, 9000))
        asked = log("server", "ask", log("server", "accept", sent + lag()) + work())
        found = log("store", "found", log("store", "get", asked + lag()) + work())
        replied = log("server", "reply", log("server", "got", found + lag()) + work())
        log("audit", "done", log("audit", "note", replied + lag()) + work())
        log("client", "receive", replied + lag())
    return rows


def segments(*inputs, **options):
    """How often each (segment, duration in µs) occurs, going by the converted spans."""
    return Counter((name, end - start) for _, name, start, end in timeline(*inputs, **options))


def names(*inputs, **options):
    return Counter(name for _, name, _, _ in timeline(*inputs, **options))


def timeline(*inputs, **options):
    """The (trace, segment, start, end) of each segment, in µs."""
    traces = converted("convert", *inputs, "--to", "jaeger", **options)["data"]
    return [(trace["traceID"],
             trace["processes"][span["processID"]]["serviceName"] + ":" + span["operationName"],
             span["startTime"], span["startTime"] + span["duration"])
            for trace in traces for span in trace["spans"] if "->" in span["operationName"]]


def converted(*arguments, **options):
    return json.loads(pythia(*arguments, **options).stdout)
