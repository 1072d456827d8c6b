"""--no-values and --redact on recorded traces, and in the server. Each has a control run."""

import json
from urllib.parse import urlencode

import ctf_files
import harness
import serving
import trace_files
import workloads
from harness import pythia, pythia_json
from markers import BOTH, NUMBER, WORD, found_in
from trace_files import REQUEST
from waiting import eventually
from workloads import Call, key_values

NO_VALUES = ["--no-values"]
REDACT = ["--redact", "USER.*", "--redact", "pin"]
SECRETS = {"user.name": WORD, "pin": NUMBER}
PUBLIC = {"currency": "doubloons"}
ALL = SECRETS | PUBLIC


def rich_otlp_span(span):
    nested = {"key": "user", "value": {"kvlistValue": {"values": key_values({"name": WORD})}}}
    link = {"traceId": f"{7:032x}", "spanId": f"{7:016x}", "attributes": key_values(SECRETS)}
    return trace_files.otlp_span(span) | {
        "name": f"greet {WORD}", "traceState": f"ot=th:8,user.id={WORD}",
        "attributes": [*key_values(ALL | {"url.query": f"a=b&pin={NUMBER}"}), nested],
        "status": {"code": 2, "message": f"wrong pin: {NUMBER}"},
        "events": [{"name": f"user.name={WORD}", "attributes": key_values(SECRETS)}],
        "links": [link]}


def rich_otlp():
    document = trace_files.otlp(REQUEST, rich_otlp_span)
    for group in document["resourceSpans"]:
        group["resource"]["attributes"] += key_values(SECRETS | {"host.name": "alpha"})
    return document


def rich_jaeger():
    tags = [{"key": key, "value": value} for key, value in ALL.items()]
    document = trace_files.jaeger(REQUEST)
    for span in document["data"][0]["spans"]:
        span.update(tags=tags, logs=[{"timestamp": span["startTime"], "fields": tags}])
    for process in document["data"][0]["processes"].values():
        process["tags"] = tags
    return document


def rich_zipkin():
    tags = {key: str(value) for key, value in ALL.items()}
    return [span | {"tags": tags} for span in trace_files.zipkin(REQUEST)]


def rich_osprofiler():
    halves = trace_files.osprofiler_notifications(REQUEST[0])
    return trace_files.lines(half | {"info": half["info"] | ALL} for half in halves)


def rich_table():
    cells = ",".join(map(str, ALL.values()))
    header, *rows = trace_files.table(REQUEST).decode().splitlines()
    return "\n".join([f"{header},{','.join(ALL)}", *(f"{row},{cells}" for row in rows), ""])


def event_log():
    messages = ["doubloons", f"login user.name={WORD} ok", f'sent {{"pin": "x{NUMBER}"}}']
    return trace_files.lines({"request": "r1", "timestamp": 1700000000 + index, "task": "web",
                              "event": text} for index, text in enumerate(messages))


def slow_for_one_user(moment):
    is_slow = moment.index % 4 == 0
    query = Call("query", moment.about(40 if is_slow else 2),
                 attributes={"user.name": WORD if is_slow else "other",
                             "pin": NUMBER if is_slow else 1})
    return Call("GET /cart", moment.about(1), [query], service="web")


def diagnosable():
    return workloads.as_one_document(workloads.record(slow_for_one_user, 120))


class Files(harness.TestCase):
    def convert(self, source, *flags, to="otlp-json"):
        done = pythia("convert", source, "--to", to, "-o", self.scratch / "out", *flags)
        return (self.scratch / "out").read_bytes(), done.stderr

    def assert_hides(self, source, *flags, control=BOTH):
        self.assertEqual(found_in(*self.convert(source, *flags)), control)
        self.assertEqual(found_in(*self.convert(source, *flags, *NO_VALUES)), set())
        redacted = self.convert(source, *flags, *REDACT)
        self.assertEqual(found_in(*redacted), set())
        self.assertIn(b"doubloons", redacted[0])

    def test_every_reader_drops_them(self):
        for make in rich_otlp, rich_jaeger, rich_zipkin, rich_osprofiler, rich_table:
            with self.subTest(make.__name__):
                self.assert_hides(self.write("input", make()))
        self.assert_hides(self.write("log", event_log()), control={"word"})

    def test_protobuf_is_read_so_too(self):
        encoded, _ = self.convert(self.write("input", rich_otlp()), to="otlp-proto")
        self.assertEqual(found_in(encoded), BOTH)
        self.assert_hides(self.write("input.pb", encoded))

    def test_ctf_fields_go_under_both_their_names(self):
        trace = ctf_files.Trace("ust")
        trace.add(10, 0, "app:begin", (5, 5, "app"), pin=1, password=WORD, **PUBLIC)
        trace.add(90, 0, "app:end", (5, 5, "app"), pin=NUMBER)
        flags = ["--start-event", "app:begin", "--end-event", "app:end"]
        folder = trace.write(self.scratch / "ust")
        self.assertEqual(found_in(*self.convert(folder, *flags)), BOTH)
        self.assertEqual(found_in(*self.convert(folder, *flags, *NO_VALUES)), set())
        self.assertEqual(found_in(*self.convert(folder, *flags, *REDACT)), {"word"})

    def test_no_writer_has_them(self):
        source = self.write("input", rich_otlp())
        for to in "otlp-proto", "jaeger", "perfetto", "folded", "pprof", "dot":
            with self.subTest(to):
                self.assertIn("word", found_in(*self.convert(source, to=to)))
                self.assertEqual(found_in(*self.convert(source, *NO_VALUES, to=to)), set())

    def test_structure_stays(self):
        output, _ = self.convert(self.write("input", rich_otlp()), *NO_VALUES)
        service, span = next(trace_files.records_in(output))
        self.assertEqual((service, span["name"], span["status"], span["traceState"]),
                         ("web", "greet (redacted)", {"code": 2}, "ot=th:8"))
        self.assertEqual(span["links"][0]["spanId"], f"{7:016x}")
        self.assertIn(b"alpha", output)
        self.assertNotIn(b"alpha", self.convert(self.scratch / "input", "--redact", "host.*")[0])

    def test_the_cause_is_still_named_but_not_its_variable(self):
        source, page = self.write("input", diagnosable()), self.scratch / "page.html"
        for flags, hidden in (([], None), (NO_VALUES, {"all_values": True, "names": []}),
                              (REDACT, {"all_values": False, "names": ["USER.*", "pin"]})):
            with self.subTest(flags):
                report = pythia_json("analyze", source, "--html", page, *flags)
                text = pythia("analyze", source, *flags).stdout
                self.assertEqual(report["findings"][0]["operation"], "query")
                self.assertEqual(report.get("hidden"), hidden)
                self.assertEqual("Hidden" in text, bool(flags))
                names = {each["name"] for each in report["findings"][0]["variables"]}
                self.assertEqual(bool(names & set(SECRETS)), not flags)
                self.assertEqual(bool(found_in(json.dumps(report), text)), not flags)
                self.assertEqual(bool(found_in(page.read_bytes())), not flags)

    def test_warnings_quote_no_input(self):
        pattern = ["--log-pattern", r"(?<time>\S+) (?<request>r\d) (?<event>\w+)"]
        log = f"1700000000 r1 a\n1700000001 r1 b\n{WORD}\n{NUMBER}x r1 c\n"
        table = trace_files.table(REQUEST) + f"a1,d,,web,x,{WORD},{NUMBER}\n".encode()
        for content, flags in (log, pattern), (table, []):
            source = self.write("input", content)
            self.assertIn("word", found_in(pythia("path", source, *flags).stderr))
            for hiding in NO_VALUES, REDACT:
                self.assertEqual(found_in(pythia("path", source, *flags, *hiding).stderr), set())

    def test_what_would_read_one_is_refused(self):
        source = self.write("input", diagnosable())
        for words in (["query", "From q In query Where q.pin > 5 Select COUNT"],
                      ["analyze", "--where", "pin=1"], ["compare", "--by", "pin"],
                      ["compare", "--split", "pin>1"]):
            pythia(*words, source)
            for flags in NO_VALUES, REDACT:
                refusal = pythia(*words, source, *flags, status=2).stderr
                self.assertIn(f"{flags[0]} hides the values of pin", refusal)
        text = "From q In query Where q.duration > 0 And Not q.error Select q.host, COUNT"
        self.assertEqual(pythia_json("query", text, source, *NO_VALUES)["rows"], [["web", 120]])


class Server(serving.ServerCase):
    def read_back(self, server):
        return server.call(f"/api/v1/traces/{0xa1:032x}", token=server.token).body

    def restart(self, server, flags):
        server.stop()
        server.flags = flags
        server.start()

    def test_they_never_reach_the_store(self):
        for flags in [], NO_VALUES, REDACT:
            with self.subTest(flags):
                server = self.serve(*flags, name=f"data{len(flags)}")
                server.send(rich_otlp())
                self.assertEqual(server.post(rich_zipkin(), path="/api/v2/spans").status, 202)
                self.restart(server, flags)
                self.assertNotIn("from before", server.log)
                self.restart(server, [])
                stored = self.read_back(server)
                self.assertEqual(found_in(stored), set() if flags else BOTH)
                self.assertIn(b"greet", stored)
                self.assertEqual(b"doubloons" in stored, flags != NO_VALUES)

    def test_older_data_is_screened_and_warned_of(self):
        server = self.serve()
        server.send(rich_otlp())
        self.assertEqual(found_in(self.read_back(server)), BOTH)
        for _ in range(2):
            self.restart(server, NO_VALUES)
            self.assertIn("data from before --no-values", server.log)
        self.assertIn(b"greet", self.read_back(server))
        self.assertEqual(found_in(self.read_back(server)), set())
        eventually(lambda: str(server.api("/report")["warnings"]), lambda text: "before" in text)

    def test_a_dropped_file_and_a_query_are_held_to_its_flags(self):
        for flags in [], REDACT:
            server = self.serve(*flags, name=f"data{len(flags)}")
            report = server.api("/file/analyze", diagnosable())
            self.assertEqual(report["findings"][0]["operation"], "query")
            self.assertEqual(bool(found_in(json.dumps(report))), not flags)
        refusals = [server.api("/live-queries", "From q In query Select q.pin", status=400),
                    server.api("/report?" + urlencode({"where": "pin=1"}), status=400)]
        for refusal in refusals:
            self.assertIn("--redact hides the values of pin", refusal["error"])


if __name__ == "__main__":
    harness.main()
