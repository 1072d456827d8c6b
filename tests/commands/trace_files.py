"""One workload, written in every format that Pythia reads, for the tests of the readers."""

import base64
import csv
import datetime
import io
import json
import struct
from dataclasses import dataclass, replace

import harness
from harness import pythia

EPOCH_US = 1_710_496_800_000_000  # 2024-03-15T10:00:00Z
ZSTD_HEADER = b"\x28\xb5\x2f\xfd\x00\x58"
HEADER = "trace_id,span_id,parent_id,service,operation,start_time_us,end_time_us"


@dataclass(frozen=True)
class Span:
    id: int
    parent: int
    name: str
    start: int  # in microseconds after EPOCH_US
    end: int
    service: str = "web"
    trace: int = 0xa1

    @property
    def ids(self):
        """Of the trace, the span and the parent, in hex."""
        parent = f"{self.parent:016x}" if self.parent else ""
        return f"{self.trace:032x}", f"{self.id:016x}", parent

    @property
    def times_us(self):
        return EPOCH_US + self.start, EPOCH_US + self.end


REQUEST = [
    Span(0xa, 0, "GET /café", 0, 9000),
    Span(0xb, 0xa, 'SELECT "a", b; [{', 1000, 4500, "db"),
    Span(0xc, 0xa, "render", 5000, 8250),
]


def requests(count, gap_us=10_000):
    return [replace(span, trace=0xa1 + n, start=span.start + n * gap_us, end=span.end + n * gap_us)
            for n in range(count) for span in REQUEST]


def grouped(spans, field):
    groups = {}
    for span in spans:
        groups.setdefault(getattr(span, field), []).append(span)
    return groups


def compact(document):
    return json.dumps(document, separators=(",", ":"), ensure_ascii=False).encode()


def lines(documents):
    return b"".join(compact(document) + b"\n" for document in documents)


def otlp_span(span):
    start, end = span.times_us
    return dict(zip(("traceId", "spanId", "parentSpanId"), span.ids), name=span.name,
                startTimeUnixNano=f"{start}000", endTimeUnixNano=f"{end}000")


def otlp(spans, write_span=otlp_span):
    return {"resourceSpans": [
        {"resource": {"attributes": [{"key": "service.name", "value": {"stringValue": service}}]},
         "scopeSpans": [{"scope": {}, "spans": list(map(write_span, members))}]}
        for service, members in grouped(spans, "service").items()]}


def tempo_span(span):
    ids = (base64.b64encode(bytes.fromhex(text)).decode() for text in span.ids)
    return otlp_span(span) | dict(zip(("traceId", "spanId", "parentSpanId"), ids))


def tempo(spans):
    return {"batches": [
        {"resource": group["resource"], "instrumentationLibrarySpans": group["scopeSpans"]}
        for group in otlp(spans, tempo_span)["resourceSpans"]]}


def varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7f | 0x80]) + varint(value >> 7)


def field(number, *parts):
    content = b"".join(parts)
    return varint(number << 3 | 2) + varint(len(content)) + content


def protobuf_span(span):
    ids = (field(number, bytes.fromhex(text)) for number, text in zip((1, 2, 4), span.ids))
    times = (struct.pack("<BQ", number << 3 | 1, time * 1000)
             for number, time in zip((7, 8), span.times_us))
    return field(2, *ids, field(5, span.name.encode()), *times)


def protobuf(spans):
    def resource(service):
        return field(1, field(1, field(1, b"service.name"), field(2, field(1, service.encode()))))

    return b"".join(field(1, resource(service), field(2, *map(protobuf_span, members)))
                    for service, members in grouped(spans, "service").items())


def length_prefixed(records):
    return b"".join(struct.pack(">I", len(record)) + record for record in records)


def zstd(data):
    """A frame of uncompressed blocks, which needs no library to write."""
    size = 1 << 16
    frame = [ZSTD_HEADER]
    for at in range(0, len(data), size):
        block = data[at:at + size]
        frame += [(len(block) << 3 | (at + size >= len(data))).to_bytes(3, "little"), block]
    return b"".join(frame)


def jaeger_span(span):
    trace, own, parent = span.ids
    references = [{"refType": "CHILD_OF", "traceID": trace, "spanID": parent}] if parent else None
    log = {"timestamp": span.times_us[0], "fields": [{"key": "event", "value": 'begun "]'}]}
    return {"traceID": trace, "spanID": own, "operationName": span.name, "references": references,
            "startTime": span.times_us[0], "duration": span.end - span.start, "logs": [log],
            "processID": "p-" + span.service}


def jaeger(spans):
    return {"data": [
        {"traceID": members[0].ids[0], "spans": list(map(jaeger_span, members)),
         "processes": {"p-" + span.service: {"serviceName": span.service} for span in members}}
        for members in grouped(spans, "trace").values()], "errors": None}


def zipkin(spans):
    return [{key: text for key, text in zip(("traceId", "id", "parentId"), span.ids) if text} |
            {"name": span.name, "timestamp": span.times_us[0], "duration": span.end - span.start,
             "localEndpoint": {"serviceName": span.service}} for span in spans]


def date(time_us):
    return datetime.datetime(1970, 1, 1) + datetime.timedelta(microseconds=time_us)


def osprofiler_notifications(span):
    def uuid(number):
        text = f"{number:032x}"
        return "-".join((text[:8], text[8:12], text[12:16], text[16:20], text[20:]))

    return [{"name": "rpc-" + half, "base_id": uuid(span.trace), "trace_id": uuid(span.id),
             "parent_id": uuid(span.parent or span.trace), "project": span.service,
             "timestamp": date(time).isoformat(), "info": {"function": {"name": span.name}}}
            for half, time in zip(("start", "stop"), span.times_us)]


def osprofiler_report(spans):
    def children(parent):
        return [node(span) for span in spans if span.parent == parent]

    def node(span):
        halves = osprofiler_notifications(span)
        return {"info": {"meta.raw_payload." + half["name"]: half for half in halves},
                "trace_id": halves[0]["trace_id"], "parent_id": halves[0]["parent_id"],
                "children": children(span.id)}

    return {"info": {"name": "total", "started": 0}, "children": children(0)}


def table(spans, header=HEADER, times=lambda span: span.times_us, **dialect):
    text = io.StringIO()
    writer = csv.writer(text, **{"lineterminator": "\n"} | dialect)
    writer.writerow(header.split(","))
    writer.writerows([*span.ids, span.service, span.name, *times(span)] for span in spans)
    return text.getvalue().encode()


def by_trace(spans):
    return grouped(spans, "trace").values()


TEXT_FORMATS = {
    "otlp": lambda spans: compact(otlp(spans)),
    "otlp lines": lambda spans: lines(map(otlp, by_trace(spans))),
    "tempo": lambda spans: compact(tempo(spans)),
    "jaeger": lambda spans: compact(jaeger(spans)),
    "indented jaeger": lambda spans: json.dumps(jaeger(spans), indent=1).encode(),
    "zipkin": lambda spans: compact(zipkin(spans)),
    "osprofiler": lambda spans: lines(map(osprofiler_report, by_trace(spans))),
    "osprofiler notifications":
        lambda spans: lines(half for span in spans for half in osprofiler_notifications(span)),
    "table": table,
}
FORMATS = TEXT_FORMATS | {
    "protobuf": protobuf,
    "collector protobuf": lambda spans: length_prefixed(map(protobuf, by_trace(spans))),
    "collector zstd protobuf":
        lambda spans: length_prefixed(zstd(protobuf(trace)) for trace in by_trace(spans)),
    "collector zstd json":
        lambda spans: length_prefixed(zstd(compact(otlp(trace))) for trace in by_trace(spans)),
}


def records_in(otlp_lines):
    """The service and the OTLP JSON of each span that `convert` wrote."""
    for line in otlp_lines.splitlines():
        for group in json.loads(line)["resourceSpans"]:
            service = group["resource"]["attributes"][0]["value"]["stringValue"]
            for scope in group["scopeSpans"]:
                yield from ((service, record) for record in scope["spans"])


def span_from(service, record):
    start, end = (int(record[key + "TimeUnixNano"]) / 1000 - EPOCH_US for key in ("start", "end"))
    return Span(int(record["spanId"], 16), int(record.get("parentSpanId", "0"), 16),
                record["name"], start, end, service, int(record["traceId"], 16))


class ReaderCase(harness.TestCase):
    def source(self, content):
        """A path stays as it is. Anything else goes into a file whose name gives nothing away."""
        return content if hasattr(content, "exists") else self.write("input", content)

    def read_records(self, content, *flags):
        done = pythia("convert", self.source(content), "--to", "otlp-json", *flags)
        return list(records_in(done.stdout)), done.stderr

    def read(self, content, *flags):
        """The spans that Pythia finds, and its warnings."""
        records, warnings = self.read_records(content, *flags)
        return [span_from(*record) for record in records], warnings

    def assert_reads(self, content, expected, *flags, warning=None):
        spans, warnings = self.read(content, *flags)
        self.assertCountEqual(spans, expected)
        self.assertRegex(warnings, warning or r"\A\Z")

    def assert_refused(self, content, reason, *flags):
        source = self.source(content)
        done = pythia("analyze", source, *flags, status=1)
        self.assertIn(str(source), done.stderr)
        self.assertRegex(done.stderr, reason)
        self.assertEqual(done.stdout, "")
