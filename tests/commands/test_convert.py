"""`pythia convert`: each format is decoded here independently of Pythia's own readers."""

import base64
import collections
import gzip
import json
import random
import re
import struct

import harness
from harness import pythia, pythia_json

EPOCH_NS = 1_700_000_000_000_000_000
TRACE = "0af7651916cd43dd8448eb211c80319c"
OTHER_TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"
SERVER, CLIENT = 2, 3
SPAN_FORMATS = ["otlp-json", "otlp-proto", "jaeger"]
FORMATS = SPAN_FORMATS + ["perfetto", "folded", "pprof", "dot"]


def pair(key, **value):
    return {"key": key, "value": value}


def span(number, parent, name, start_us, end_us, service="web", **fields):
    """The service and the OTLP JSON of one span."""
    record = {
        "traceId": TRACE,
        "spanId": f"{number:016x}",
        "name": name,
        "kind": 1,
        "startTimeUnixNano": str(EPOCH_NS + start_us * 1000),
        "endTimeUnixNano": str(EPOCH_NS + end_us * 1000),
    }
    if parent:
        record["parentSpanId"] = f"{parent:016x}"
    return service, record | fields


def otlp(spans):
    by_service = collections.defaultdict(list)
    for service, record in spans:
        by_service[service].append(record)
    return {"resourceSpans": [
        {"resource": {"attributes": [pair("service.name", stringValue=service),
                                     pair("host.name", stringValue=service + "-1")]},
         "scopeSpans": [{"scope": {"name": "library", "version": "1.2"}, "spans": records}]}
        for service, records in by_service.items()]}


def flag(name):
    return [pair("pythia." + name, boolValue=True)]


# A call, then two branches side by side, a point event, and work that nobody waits for.
CHECKOUT = [
    span(1, 0, "checkout", 0, 1000, kind=SERVER),
    span(2, 1, "call", 100, 400, kind=CLIENT),
    span(3, 2, "query", 150, 350, service="db", kind=SERVER),
    span(4, 1, "slow", 500, 900),
    span(5, 1, "quick", 520, 600),
    span(6, 1, "done", 950, 950, attributes=flag("instant")),
    span(7, 1, "audit", 410, 490, attributes=flag("async")),
]
CHECKOUT_US = {
    "web:checkout": 300,
    "web:checkout;web:call": 100,
    "web:checkout;web:call;db:query": 200,
    "web:checkout;web:slow": 400,
}

# The server's clock is a second ahead, and there are an orphan and a second top-level span.
UNTIDY = [
    span(1, 0, "first", 0, 500, kind=CLIENT),
    span(2, 1, "skewed", 1_000_100, 1_000_400, service="db", kind=SERVER),
    span(3, 0, "second", 600, 900),
    span(4, 0xdead, "orphan", 100, 200),
    span(5, 3, "open", 700, 800, attributes=flag("unfinished")),
]

RICH = span(
    1, 0, "rich", 0, 10, kind=SERVER, traceState="ot=th:8",
    status={"message": "no luck", "code": 2},
    attributes=[
        pair("text", stringValue='é "q"\n'),
        pair("no", boolValue=False),
        pair("least", intValue=str(-2**63)),
        pair("real", doubleValue=0.1),
        pair("endless", doubleValue="-Infinity"),
        pair("one", bytesValue="/w=="),
        pair("five", bytesValue="AAECA/s="),
        pair("list", arrayValue={"values": [{"intValue": "1"}, {"stringValue": "x" * 200}]}),
        pair("map", kvlistValue={"values": [pair("in", boolValue=True)]}),
        pair("empty"),
    ],
    events=[{"timeUnixNano": str(EPOCH_NS + 5000), "name": "retry",
             "attributes": [pair("attempt", intValue="2")]}],
    links=[{"traceId": OTHER_TRACE, "spanId": f"{9:016x}",
            "attributes": [pair("why", stringValue="batch")]}])


def random_traces(count):
    """Overlapping requests whose children overlap, touch, are empty and outlive their parents."""
    chance = random.Random(1)
    spans = []
    for trace in range(1, count + 1):
        starts = {0: trace * 10}
        for number in range(1, 30):
            parent = chance.randrange(1, number) if number > 1 else 0
            start = starts[number] = starts[parent] + chance.randrange(12)
            end = start + (chance.randrange(15) if parent else 40)
            spans.append(span(number, parent, f"{trace}.{number}", start, end,
                              service=chance.choice("aaab"), traceId=f"{trace:032x}"))
    return spans


def varints(data, at=0):
    """Each varint of `data`, with the offset that follows it."""
    value = shift = 0
    for offset in range(at, len(data)):
        value |= (data[offset] & 0x7f) << shift
        shift += 7
        if data[offset] < 0x80:
            yield value, offset + 1
            value = shift = 0


def message(data):
    """A protobuf message, as the list of values of each field number."""
    fields = collections.defaultdict(list)
    at = 0
    while at < len(data):
        tag, at = next(varints(data, at))
        value, at = (8, at) if tag & 7 == 1 else next(varints(data, at))
        if tag & 7:
            value, at = data[at:at + value], at + value
        fields[tag >> 3].append(value)
    assert at == len(data), "a field runs past the end of its message"
    return fields


def dot_graph(text):
    """The label of each node, and (label, label, attributes) for each edge."""
    labels = dict(re.findall(r'^\t+"([^"]+)" \[shape=\w+, label="((?:[^"\\]|\\.)*)"', text, re.M))
    names = {node: (label.split("\\n") * 2)[1] for node, label in labels.items()}
    edges = re.findall(r'^\t+"([^"]+)" -> "([^"]+)"(.*);$', text, re.M)
    return labels, [(names.get(a, a), names.get(b, b), style) for a, b, style in edges]


class ConvertCase(harness.TestCase):
    def convert_file(self, source, to, *flags):
        output = self.scratch / ("output." + to)
        pythia("convert", source, "--to", to, "-o", output, *flags)
        return output

    def convert(self, spans, to, *flags):
        return self.convert_file(self.write("input.json", otlp(spans)), to, *flags).read_bytes()

    def folded(self, spans, *flags):
        lines = self.convert(spans, "folded", *flags).decode().splitlines()
        return {stack: int(time) for stack, _, time in (line.rpartition(" ") for line in lines)}


class SpanFormats(ConvertCase):
    def otlp_spans(self, lines):
        records = [record for line in lines.splitlines()
                   for resource in json.loads(line)["resourceSpans"]
                   for scope in resource["scopeSpans"] for record in scope["spans"]]
        return sorted(records, key=lambda record: record["spanId"])

    def test_a_round_trip_keeps_the_critical_paths(self):
        for name, spans in [("tidy", CHECKOUT), ("untidy", UNTIDY), ("random", random_traces(20))]:
            source = self.write("input.json", otlp(spans))
            expected = pythia_json("path", source)["paths"]
            for to in SPAN_FORMATS:
                with self.subTest(name, to=to):
                    converted = self.convert_file(source, to)
                    self.assertEqual(pythia_json("path", converted)["paths"], expected)

    def test_raw_times_missing_parents_and_flags_survive_and_nothing_is_added(self):
        for spans in CHECKOUT, UNTIDY:
            for to in SPAN_FORMATS:
                with self.subTest(spans[0][1]["name"], to=to):
                    between = self.write("between", self.convert(spans, to))
                    lines = self.convert_file(between, "otlp-json").read_text()
                    self.assertEqual(self.otlp_spans(lines), [record for _, record in spans])

    def test_otlp_json_keeps_every_field(self):
        self.assertEqual(json.loads(self.convert([RICH], "otlp-json")), otlp([RICH]))

    def test_otlp_proto_keeps_every_field(self):
        between = self.write("between", self.convert([RICH], "otlp-proto"))
        lines = self.convert_file(between, "otlp-json").read_text()
        self.assertEqual(json.loads(lines), otlp([RICH]))

    def test_otlp_proto_uses_the_standard_field_numbers(self):
        resource_spans = message(message(self.convert([RICH], "otlp-proto"))[1][0])
        record = message(message(resource_spans[2][0])[2][0])
        self.assertEqual([record[field][0] for field in (1, 3, 5, 6, 7)],
                         [bytes.fromhex(TRACE), b"ot=th:8", b"rich", SERVER,
                          struct.pack("<Q", EPOCH_NS)])
        self.assertEqual(message(record[15][0]), {2: [b"no luck"], 3: [2]})
        values = {item[1][0]: message(item[2][0]) for item in map(message, record[9])}
        self.assertEqual(values[b"no"], {2: [0]})
        self.assertEqual(values[b"least"], {3: [2**63]})
        self.assertEqual(values[b"real"], {4: [struct.pack("<d", 0.1)]})
        self.assertEqual(values[b"five"], {7: [base64.b64decode("AAECA/s=")]})

    def test_otlp_json_lines_are_bounded(self):
        worst = [pair("text", stringValue="\x01" * 20_000)]
        spans = [span(n, n - 1, "big", n, 100, attributes=worst) for n in range(1, 40)]
        lines = self.convert(spans, "otlp-json")
        self.assertLess(max(map(len, lines.splitlines())), 1 << 20)
        self.assertEqual(self.otlp_spans(lines), [record for _, record in spans])

    def test_jaeger_spells_fields_as_tags(self):
        trace, = json.loads(self.convert([RICH], "jaeger"))["data"]
        record, = trace["spans"]
        tags = {tag["key"]: (tag["type"], tag["value"]) for tag in record["tags"]}
        expected = {
            "span.kind": ("string", "server"),
            "error": ("bool", True),
            "otel.status_description": ("string", "no luck"),
            "otel.scope.name": ("string", "library"),
            "w3c.tracestate": ("string", "ot=th:8"),
            "least": ("int64", str(-2**63)),
            "five": ("binary", "AAECA/s="),
            "map": ("string", '{"in":true}'),
        }
        self.assertEqual({key: tags.get(key) for key in expected}, expected)
        self.assertEqual(trace["processes"][record["processID"]]["serviceName"], "web")
        self.assertEqual([field["value"] for field in record["logs"][0]["fields"]], ["retry", 2])
        self.assertEqual([link["traceID"] for link in record["references"]], [OTHER_TRACE])

    def test_jaeger_marks_work_that_nobody_waits_for(self):
        records = json.loads(self.convert(CHECKOUT, "jaeger"))["data"][0]["spans"]
        followers = [record["operationName"] for record in records
                     for parent in record["references"] if parent["refType"] == "FOLLOWS_FROM"]
        self.assertEqual(followers, ["audit"])

    def test_an_inferred_detachment_is_not_written_as_the_source_s_word(self):
        spans = []
        for trace in range(1, 21):
            spans += [span(1, 0, "order", 0, 100, traceId=f"{trace:032x}"),
                      span(2, 1, "mail", 50, 900, traceId=f"{trace:032x}")]
        self.assertEqual(self.folded(spans), {"web:order": 2000}, "it is inferred")
        for to in SPAN_FORMATS:
            with self.subTest(to):
                output = self.convert(spans, to)
                self.assertIn(b"mail", output)
                self.assertNotRegex(output, rb"pythia\.async|FOLLOWS_FROM")


class Timeline(ConvertCase):
    def events(self, spans, *phases):
        events = json.loads(self.convert(spans, "perfetto"))["traceEvents"]
        return [[event for event in events if event["ph"] == phase] for phase in phases]

    def test_slices_nest_under_their_own_parents(self):
        spans = random_traces(30)
        parents = {record["name"]: record.get("parentSpanId") for _, record in spans}
        slices, = self.events(spans, "X")
        self.assertEqual(len(slices), len(spans))
        lanes = collections.defaultdict(list)
        for event in sorted(slices, key=lambda event: (event["ts"], -event["dur"])):
            stack = lanes[event["pid"], event["tid"]]
            while stack and stack[-1]["ts"] + stack[-1]["dur"] <= event["ts"]:
                stack.pop()
            if stack and event["dur"]:
                outer = stack[-1]
                self.assertLessEqual(event["ts"] + event["dur"], outer["ts"] + outer["dur"])
                self.assertEqual(outer["args"]["trace_id"], event["args"]["trace_id"])
                self.assertEqual(outer["args"]["span_id"], parents[event["name"]])
            stack.append(event)
        self.assertLess(len(lanes), len(spans) / 10, "lanes are used again")

    def test_arrows_lead_to_other_processes_and_lanes(self):
        names, slices, instants, starts, ends = self.events(CHECKOUT, "M", "X", "i", "s", "f")
        self.assertEqual([name["args"]["name"] for name in names], ["web on web-1", "db on db-1"])
        self.assertEqual([(event["name"], event["ts"]) for event in instants], [("done", 950)])
        lane = {event["name"]: (event["pid"], event["tid"]) for event in slices}
        arrows = [((start["pid"], start["tid"]), (end["pid"], end["tid"]), end["ts"])
                  for start in starts for end in ends if start["id"] == end["id"]]
        self.assertEqual(arrows, [(lane["call"], lane["query"], 150),
                                  (lane["checkout"], lane["quick"], 520)])


class Profiles(ConvertCase):
    def test_folded_has_the_time_on_the_critical_path(self):
        self.assertEqual(self.folded(CHECKOUT), CHECKOUT_US)

    def test_sampled_traces_count_by_their_weight(self):
        quarter = span(1, 0, "checkout", 0, 10, traceId=OTHER_TRACE, traceState="ot=th:c")
        self.assertEqual(self.folded(CHECKOUT + [quarter]), CHECKOUT_US | {"web:checkout": 340})

    def test_pprof_has_the_same_stacks(self):
        profile = message(gzip.decompress(self.convert(CHECKOUT, "pprof")))
        strings = [text.decode() for text in profile[6]]
        functions = {item[1][0]: strings[item[2][0]] for item in map(message, profile[5])}
        frames = {item[1][0]: functions[message(item[4][0])[1][0]]
                  for item in map(message, profile[4])}
        stacks = {}
        for sample in map(message, profile[2]):
            leaf_first = [frames[location] for location, _ in varints(sample[1][0])]
            stacks[";".join(reversed(leaf_first))] = sample[2][0] / 1000
        self.assertEqual(stacks, CHECKOUT_US)
        self.assertEqual((strings[0], strings[message(profile[1][0])[2][0]]), ("", "nanoseconds"))

    def test_names_cannot_forge_frames_lines_or_counts(self):
        stack, = self.folded([span(1, 0, "a;b 7\nHTTP 404", 0, 5)])
        self.assertRegex(stack, r"^web:a,b 7\\\w+HTTP_404$")


class Graphs(ConvertCase):
    def test_calls_forks_joins_and_the_critical_path(self):
        _, edges = dot_graph(self.convert(CHECKOUT, "dot").decode())
        critical = [(a, b) for a, b, style in edges if "firebrick" in style]
        route = ["checkout", "call", "query", "end of call", "slow", "done", "end of checkout"]
        self.assertEqual(critical, list(zip(route, route[1:])))
        self.assertCountEqual([edge for edge in edges if edge[:2] not in critical], [
            ("end of call", "quick", ""),
            ("quick", "done", ""),
            ("checkout", "audit", " [style=dashed]"),
        ])

    def test_a_link_leads_from_another_trace(self):
        batch = span(9, 0, "batch", 0, 5, traceId=OTHER_TRACE)
        _, edges = dot_graph(self.convert([RICH, batch], "dot").decode())
        self.assertEqual(edges, [("batch", "rich", " [style=dotted]")])

    def test_the_graph_has_no_cycle_and_reaches_every_span(self):
        labels, edges = dot_graph(self.convert(random_traces(30), "dot").decode())
        waiting = collections.Counter(b for _, b, _ in edges)
        following = collections.defaultdict(list)
        for a, b, _ in edges:
            following[a].append(b)
        reached = [f"{trace}.1" for trace in range(1, 31)]
        for node in reached:
            waiting.subtract(following[node])
            reached += {after for after in following[node] if not waiting[after]}
        self.assertEqual(len(reached), len(labels))

    def test_names_stay_text(self):
        labels, _ = dot_graph(self.convert([span(1, 0, '"]; x\\N &lt;', 0, 5)], "dot").decode())
        label, = labels.values()
        self.assertIn(r'\"]; x\\N &amp;lt;', label)


class EveryFormat(ConvertCase):
    def test_no_control_character_is_written_as_it_is(self):
        name = "a\x1b[2J\x9b\u202e"
        spans = [span(1, 0, name, 0, 5, service=name, attributes=[pair(name, stringValue=name)])]
        for to in "otlp-json", "jaeger", "perfetto", "folded", "dot":
            with self.subTest(to):
                self.assertNotRegex(self.convert(spans, to).decode(), "[\x1b\x9b\u202e]")

    def test_a_very_deep_chain_gives_output_of_linear_size(self):
        depth = 100_000
        chain = [span(n, n - 1, "call", n, 2 * depth - n + 1) for n in range(1, depth + 1)]
        source = self.write("chain.json", otlp(chain))
        outputs = {to: self.convert_file(source, to) for to in FORMATS}
        for to, output in outputs.items():
            with self.subTest(to):
                self.assertTrue(0 < output.stat().st_size < depth * 1000)
        lines = outputs["folded"].read_text().splitlines()
        self.assertIn(";(calls more than 256 deep) ", lines[-1])
        self.assertEqual(sum(int(line.split()[-1]) for line in lines), 2 * depth - 1)

    def test_output_goes_to_standard_output_by_default(self):
        source = self.write("input.json", otlp([span(1, 0, "only", 0, 5)]))
        self.assertEqual(pythia("convert", source, "--to", "folded").stdout, "web:only 5\n")

    def test_an_unknown_format_is_wrong_usage(self):
        source = self.write("input.json", otlp(CHECKOUT))
        self.assertIn("perfetto", pythia("convert", source, "--to", "xml", status=2).stderr)


if __name__ == "__main__":
    harness.main()
