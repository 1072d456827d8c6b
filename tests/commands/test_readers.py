"""Sound input: every format, encoding and source gives the spans that were written."""

import gzip
import os
import re
from dataclasses import replace
from unittest import mock

import harness
import trace_files as files
from harness import pythia, pythia_json
from trace_files import FORMATS, REQUEST, ReaderCase, Span, compact, date, requests, table

SPANS = requests(3)
NAMES = "trace_id,span_id,parent_id,service,operation,"


class Formats(ReaderCase):
    def test_every_format_in_every_compression(self):
        compressions = {
            "plain": bytes,
            "gzip": gzip.compress,
            "gzip members": lambda data: gzip.compress(data[:99]) + gzip.compress(data[99:]),
            "zstd": files.zstd,
            "zstd frames": lambda data: files.zstd(data[:99]) + files.zstd(data[99:]),
        }
        for name, write in FORMATS.items():
            for compression, compress in compressions.items():
                with self.subTest(name, compression=compression):
                    self.assert_reads(compress(write(SPANS)), SPANS)

    def test_the_wrappers_and_spellings_of_json(self):
        otlp = files.otlp(SPANS)
        traces = files.jaeger(SPANS)["data"]
        snake_case = re.sub(rb'"[a-z]\w+":', lambda key: re.sub(
            rb"[A-Z]", lambda capital: b"_" + capital[0].lower(), key[0]), compact(otlp))
        cases = {
            "Jaeger's API v3": {"result": otlp},
            "Tempo's API v2": {"trace": otlp},
            "snake case": snake_case,
            "times as numbers": re.sub(rb'Nano":"(\d+)"', rb'Nano":\1', compact(otlp)),
            "the resource last": {"resourceSpans": [dict(reversed(group.items()))
                                                    for group in otlp["resourceSpans"]]},
            "a list of Jaeger traces": traces,
            "Jaeger traces as lines": files.lines(traces),
            "Jaeger traces end to end": b"".join(map(compact, traces)),
            "Zipkin's search result": [files.zipkin(trace) for trace in files.by_trace(SPANS)],
            "several formats": files.lines([files.otlp(SPANS[:3]), files.jaeger(SPANS[3:6]),
                                            files.zipkin(SPANS[6:])]),
        }
        for name, content in cases.items():
            with self.subTest(name):
                self.assert_reads(content, SPANS)

    def test_nanoseconds_are_exact(self):
        content = compact(files.otlp(REQUEST[:1])).replace(b'"1710496800000000000"',
                                                           b"1710496800000000001")
        ((_, record),), _ = self.read_records(content)
        self.assertEqual(record["startTimeUnixNano"], "1710496800000000001")

    def test_metrics_in_a_collector_file_are_skipped(self):
        content = files.lines([{"resourceMetrics": []}, files.otlp(SPANS)])
        self.assert_reads(content, SPANS, warning="skipped 1 record .* OTLP metrics")

    def test_jaeger_logs_are_kept_for_conversion_and_change_nothing_else(self):
        records, _ = self.read_records(compact(files.jaeger(REQUEST)))
        self.assertEqual([record["events"][0]["name"] for _, record in records], ['begun "]'] * 3)
        self.assertEqual(pythia_json("path", "-", stdin=compact(files.jaeger(SPANS))),
                         pythia_json("path", "-", stdin=table(SPANS)))

    def test_zipkin_tags_give_kind_and_status(self):
        span, = files.zipkin(REQUEST[:1])
        ((_, record),), _ = self.read_records([span | {"kind": "SERVER", "tags": {"error": ""}}])
        self.assertEqual((record["kind"], record["status"]), (2, {"code": 2}))

    def test_a_zipkin_port_is_the_same_however_it_is_spelled(self):
        span, = files.zipkin(REQUEST[:1])
        for port in 80, 80.0, "80":
            ((_, record),), _ = self.read_records([span | {"remoteEndpoint": {"port": port}}])
            self.assertEqual(record["attributes"][0]["value"], {"intValue": "80"})

    def test_osprofiler_notifications_pair_up_across_files(self):
        starts, stops = zip(*map(files.osprofiler_notifications, SPANS))
        self.write("folder/a", files.lines(stops))
        self.write("folder/b", files.lines(starts))
        self.assert_reads(self.scratch / "folder", SPANS)


class Sources(ReaderCase):
    def test_a_pipe(self):
        for name, write in FORMATS.items():
            with self.subTest(name):
                report = pythia_json("analyze", "-", stdin=gzip.compress(write(SPANS)))
                self.assertEqual((report["traces"], report["spans"]), (3, 9))

    def test_a_folder_with_other_files_and_a_loop_of_links(self):
        folder = self.write("folder/a", table(SPANS[:4])).parent
        self.write("folder/deep/b", files.protobuf(SPANS[4:]))
        self.write("folder/notes.txt", "Recorded on Friday.\n")
        (folder / "deep" / "up").symlink_to(folder)
        (folder / "same").symlink_to("a")
        (folder / "self").symlink_to("self")
        os.mkfifo(folder / "pipe")

        spans, warnings = self.read(folder)
        self.assertCountEqual(spans, SPANS)
        self.assertCountEqual(re.findall(r"([\w.]+): skipped: ", warnings),
                              ["notes.txt", "self", "pipe"])
        self.assertEqual(len(warnings.splitlines()), 3)

    def test_a_folder_without_traces_and_a_missing_file_fail(self):
        self.assert_refused(self.write("folder/notes", "Nothing.").parent, "found no trace file")
        self.assert_refused(self.scratch / "absent", "No such file")


class Threads(ReaderCase):
    def outputs(self, source, *thread_counts):
        for count in thread_counts:
            with mock.patch.dict(os.environ, PYTHIA_THREADS=str(count)):
                done = pythia("convert", source, "--to", "otlp-json")
                yield done.stdout, done.stderr

    def test_a_large_file_reads_the_same_on_any_number(self):
        spans = requests(4000)
        for name, write in FORMATS.items():
            with self.subTest(name):
                content = write(spans) + write(spans[:3] + spans[-3:])
                results = set(self.outputs(self.source(content), 1, 2, 7))
                self.assertEqual(len(results), 1)
                output, warnings = results.pop()
                found = [files.span_from(*record) for record in files.records_in(output)]
                self.assertTrue(len(found) == len(spans) and set(found) == set(spans))
                self.assertRegex(warnings, "6 spans: duplicate")

    def test_a_resource_does_not_depend_on_who_met_it_first(self):
        def converted(tags):
            document = files.jaeger(REQUEST)
            document["data"][0]["processes"]["p-web"]["tags"] = tags
            return list(self.outputs(self.source(document), 1))

        tags = [{"key": "zone", "value": "a"}, {"key": "build", "value": "b"}]
        self.assertEqual(converted(tags), converted(tags[::-1]))


def start_and_length(spell_start, spell_length=lambda us: us):
    return lambda span: (spell_start(span.times_us[0]), spell_length(span.end - span.start))


def dated(pattern, spans=SPANS):
    return table(spans, NAMES + "start,duration_us",
                 start_and_length(lambda us: date(us).strftime(pattern)))


class Tables(ReaderCase):
    def test_usual_names_and_units(self):
        cases = {
            "TraceID,SpanID,ParentID,ServiceName,OperationName,StartTimeUnixNano,EndTimeUnixNano":
                lambda span: [us * 1000 for us in span.times_us],
            "TraceId,SpanId,ParentSpanId,ServiceName,SpanName,Timestamp,Duration":
                start_and_length(date, lambda us: us * 1000),
            "traceID,spanID,parentSpanID,serviceName,operationName,startTime,duration":
                start_and_length(int),
            "Trace ID,Span ID,Parent ID,Service,Name,Start Time,Duration (ms)":
                start_and_length(lambda us: date(us).isoformat() + "Z", lambda us: us / 1000),
            NAMES + "startTimeMillis,startTime,duration,duration_us":
                lambda span: [1, span.times_us[0], 1, span.end - span.start],
            NAMES + "start,end": lambda span: [f"{us // 10**6}.{us % 10**6:06}"
                                               for us in span.times_us],
            NAMES + "start,elapsed": start_and_length(date, lambda us: f"{us / 1000}ms"),
        }
        for header, times in cases.items():
            with self.subTest(header):
                self.assert_reads(table(SPANS, header, times), SPANS)

    def test_dates_as_consoles_export_them(self):
        for pattern in ("%d.%m.%Y %T.%f", "%d/%m/%Y %T.%f", "%m/%d/%Y, %I:%M:%S.%f %p",
                        "%b %d, %Y @ %T.%f", "%F %T.%f +0000 UTC"):
            with self.subTest(pattern):
                self.assert_reads(dated(pattern), SPANS)

    def test_the_order_of_day_and_month_is_never_guessed(self):
        shift = -11 * 86_400 * 10**6
        spans = [replace(span, start=span.start + shift, end=span.end + shift) for span in SPANS]
        content = dated("%d/%m/%Y %T.%f", spans)
        self.assert_refused(content, "line 2.*04/03/2024.*--column start=start:dmy")
        self.assert_reads(content, spans, "--column", "start=start:dmy")

    def test_a_unit_is_never_guessed_in_silence(self):
        content = table(SPANS, NAMES + "start,duration", start_and_length(date))
        self.assert_refused(content, "line 2.*--column duration=duration:UNIT")
        self.assert_reads(content, SPANS, "--column", "duration=duration:us")
        self.assert_reads(table(SPANS, NAMES + "start,duration", start_and_length(int)), SPANS,
                          warning="duration names no unit")

    def test_other_names_are_mapped_by_flag(self):
        content = table(SPANS, "Req,Node,Up,Who,What,At,Took",
                        start_and_length(int, lambda us: us / 1000))
        mappings = "trace=Req span=Node parent=Up service=Who operation=What start=At"
        flags = [f"--column={mapping}" for mapping in mappings.split()]
        self.assert_refused(content, "CSV without span columns.*--column")
        self.assert_refused(content, 'no column "Wrong"', *flags, "--column=duration=Wrong")
        self.assert_reads(content, SPANS, *flags, "--column=duration=Took:ms")
        done = pythia("analyze", self.source(content), "--column=colour=Who", status=2)
        self.assertIn("FIELD is one of", done.stderr)

    def test_a_column_that_was_not_found_is_pointed_out(self):
        for header, field in [("parent_id", "parent"), ("service",) * 2, ("operation",) * 2]:
            _, warnings = self.read(table(SPANS, files.HEADER.replace(header, "other")))
            self.assertIn(f"--column {field}=HEADER", warnings)

    def test_a_pod_gives_the_service(self):
        pods = [replace(span, service=span.service + "-579b9bff58-t2dbm") for span in SPANS]
        self.assert_reads(table(pods, files.HEADER.replace("service", "PodName")), SPANS)

    def test_spans_may_be_numbered_from_zero(self):
        rows = files.HEADER + "\n0,0,,web,outer,1000,1900\n0,1,0,web,inner,1200,1500\n"
        path, = pythia_json("path", self.source(rows))["paths"]
        self.assertEqual([(part["span_id"], part["duration_us"]) for part in path["segments"]],
                         [("0", 200), (f"{1:016x}", 300), ("0", 400)])

    def test_further_columns_become_attributes(self):
        content = table([Span(1, 0, "two\nlines", 0, 5)], files.HEADER + ",rows,status,tags",
                        lambda span: [*span.times_us, 12, "ERROR", '{"hit":true}'])
        ((_, record),), _ = self.read_records(content)
        self.assertEqual((record["name"], record["status"]), ("two\nlines", {"code": 2}))
        self.assertEqual(record["attributes"], [{"key": "rows", "value": {"stringValue": "12"}},
                                                {"key": "hit", "value": {"boolValue": True}}])


class Codes(ReaderCase):
    def only_record(self, content):
        ((_, record),), _ = self.read_records(content)
        return record

    def with_cell(self, header, cell):
        return self.only_record(table(REQUEST[:1], f"{files.HEADER},{header}",
                                      lambda span: [*span.times_us, cell]))

    def test_otlp_enumerations_with_a_decimal_point(self):
        record = self.only_record(files.otlp(REQUEST[:1], lambda span: files.otlp_span(span) | {
            "kind": 3.0, "status": {"code": 2.0}}))
        self.assertEqual((record["kind"], record["status"]), (3, {"code": 2}))

    def test_cells_with_a_decimal_point(self):
        self.assertEqual(self.with_cell("kind", "3.0")["kind"], 3)
        for cell in "2.0", "503.0":
            self.assertEqual(self.with_cell("status", cell)["status"], {"code": 2})

    def test_error_flags(self):
        for cell in "False", "f", "no", "N", "0", "0.0", "":
            self.assertNotIn("status", self.with_cell("is_error", cell), cell)
        for cell in "True", "t", "yes", "1.0", "timeout":
            self.assertEqual(self.with_cell("is_error", cell)["status"]["code"], 2, cell)


if __name__ == "__main__":
    harness.main()
