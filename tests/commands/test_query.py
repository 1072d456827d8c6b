"""`pythia query` and `pythia points` on traces whose answers are plain to see."""

import csv
import io
import json

import trace_files
from harness import TestCase, main, pythia, pythia_json
from query_traces import branch, otlp_lines, span

PAIRS = "From b In B Join a In A On a -> b Select a.n, b.n"


def read(start, delta, host):
    return span("DataNodeMetrics.incrBytesRead", start, start + 1, service=f"DataNode@{host}",
                delta=delta)


HADOOP = [
    span("ClientProtocols", 0, 90,
         span("ClientProtocols", 10, 80, read(20, 10, "hop01"), read(30, 5, "hop02"),
              service="HBase"), service="HGET"),
    span("ClientProtocols", 100, 190, read(120, 4000, "hop01"), service="FSREAD4M"),
    span("BlockScanner", 200, 290, read(220, 7, "hop02"), service="DataNode@hop02"),
]


class QueryCase(TestCase):
    def file(self, *roots):
        return self.write("traces.jsonl", otlp_lines(roots))

    def rows(self, text, *roots):
        return pythia_json("query", text, self.file(*roots), "--no-skew-correction")["rows"]


class Lecture(QueryCase):
    def test_bytes_by_host(self):
        text = """From incr In
                  DataNodeMetrics.incrBytesRead
                  GroupBy incr.host
                  Select incr.host, SUM(incr.delta)"""
        result = pythia_json("query", text, self.file(*HADOOP))
        self.assertEqual(result["columns"], ["incr.host", "SUM(incr.delta)"])
        self.assertEqual(result["rows"], [["hop01", 4010], ["hop02", 12]])

    def test_bytes_by_top_level_client(self):
        text = """From incr In DataNodeMetrics.incrBytesRead
                  Join client In First(ClientProtocols) On client -> incr
                  GroupBy client.procName
                  Select client.procName, SUM(incr.delta)"""
        self.assertEqual(self.rows(text, *HADOOP), [["FSREAD4M", 4000], ["HGET", 15]])

    def test_a_join_that_leads_forward(self):
        text = """From a In A
                  Join b In B On a -> b
                  GroupBy a.procName
                  Select a.procName, SUM(b.delta)"""
        root = span("A", 0, 9, span("B", 1, 2, delta=3), span("B", 3, 4, delta=4), service="p")
        self.assertEqual(self.rows(text, root), [["p", 7]])


class HappenedBefore(QueryCase):
    def test_each_rule(self):
        def a(start, end, *children, **more):
            return span("A", start, end, *children, **more)

        def b(start, end):
            return span("B", start, end)

        cases = {
            "an ancestor": (True, [a(1, 9, span("x", 2, 8, b(3, 4)), is_async=True)]),
            "a descendant": (False, [span("B", 1, 9, a(2, 3))]),
            "an earlier sibling": (True, [a(1, 2), b(2, 3)]),
            "an overlapping sibling": (False, [a(1, 3), b(2, 4)]),
            "a cousin": (True, [span("x", 1, 4, a(2, 3)), span("x", 5, 8, b(6, 7))]),
            "in parallel": (False, [span("x", 1, 5, a(2, 3)), span("x", 4, 8, b(6, 7))]),
            "not waited for": (False, [span("x", 1, 4, a(2, 3, is_async=True)), b(5, 6)]),
            "before what is not waited for": (True, [a(1, 2), span("B", 3, 4, is_async=True)]),
            "unfinished": (False, [a(1, 1, **{"pythia.unfinished": True}), b(5, 6)]),
            "before a fork": (True, [a(1, 2), branch(3, None, b(4, 5))]),
            "after a fork": (False, [branch(1, 9, b(4, 5)), a(2, 3)]),
            "in one branch": (True, [branch(1, None, a(2, 3), b(4, 5))]),
            "in two branches": (False, [branch(1, 8, a(2, 3)), branch(1, 9, b(4, 5))]),
            "before a join": (False, [branch(1, 6, a(2, 3)), b(4, 5)]),
            "after a join": (True, [branch(1, 4, a(2, 3, is_async=True)), b(5, 6)]),
            "joined further in": (True, [branch(1, 5, a(2, 3)), span("x", 2, 9, b(6, 7))]),
            "joined further out": (False, [span("x", 1, 4, branch(2, 8, a(2, 3))), b(5, 6)]),
            "never joined": (False, [branch(1, 6, branch(2, None, a(3, 4))), b(7, 8)]),
        }
        for name, (holds, children) in cases.items():
            with self.subTest(name):
                rows = self.rows("From b In B Join a In A On a -> b", span("r", 0, 10, *children))
                self.assertEqual(rows, [[int(holds)]])

    def test_instants_of_one_time_are_ordered_one_way(self):
        root = span("r", 0, 9, *(span("A", 5, 5) for _ in range(4)))
        self.assertEqual(self.rows("From b In A Join a In A On a -> b", root), [[6]])

    def test_forks_survive_conversion(self):
        source = self.file(span("r", 0, 9, branch(1, 8, span("A", 2, 3, n=1)), span("B", 4, 5, n=2),
                                span("B", 8, 9, n=3)))
        for form in ("otlp-proto", "jaeger"):
            pythia("convert", source, "--to", form, "-o", self.scratch / form)
            self.assertEqual(pythia_json("query", PAIRS, self.scratch / form)["rows"], [[1, 3]])

    def test_a_choice_comes_before_where_unless_that_is_in_a_named_query(self):
        root = span("r", 0, 9, *(span("A", n, n + 1, n=n) for n in (1, 2, 3)), span("B", 5, 6))
        late = "From b In B Join a In First(A) On a -> b Where a.n > 1 Select a.n"
        early = "q = From a In A Where n > 1; From b In B Join p In First(q) On p -> b Select p.n"
        self.assertEqual(self.rows(late, root), [])
        self.assertEqual(self.rows(early, root), [[2]])


class Fields(QueryCase):
    def test_what_a_span_exports(self):
        root = span("A", 5, 1505, service="db@h1", host="mine", ratio=0.5, hit=True,
                    **{"process.pid": 7, "a b": "12"})
        text = ("From a In A Select a.service, a.host, a.attr.host, a.pid, a.procName, a.timestamp,"
                "a.duration, a.tracepoint, a.ratio, a.hit, a.'a b' + 1, a.host.name, a.error")
        self.assertEqual(self.rows(text, root), [
            ["db", "h1", "mine", 7, "db", trace_files.EPOCH_US + 5, 1500, "A", 0.5, True, 13, "h1",
             False]])

    def test_what_is_missing_is_null(self):
        root = span("A", 0, 9, span("A", 1, 2, n=4))
        self.assertEqual(self.rows("From a In A Select a.n + 1", root), [[None], [5]])
        self.assertEqual(self.rows("From a In A Where Not a.n = 1 Select a.n", root), [[4]])
        self.assertEqual(self.rows("From a In A Select COUNT, COUNT(n), AVG(n)", root), [[2, 1, 4]])

    def test_every_format_gives_the_same_rows(self):
        text = ("From r In render Join s In 'SELECT*' On s -> r GroupBy s.service "
                "Select s.service, COUNT, SUM(r.timestamp - s.timestamp)")
        for name, write in trace_files.FORMATS.items():
            with self.subTest(name):
                result = pythia_json("query", text, "-", stdin=write(trace_files.requests(3)))
                self.assertEqual(result["rows"], [["db", 3, 12000]])

    def test_input_flags_choose_the_requests(self):
        source = self.file(*HADOOP)
        text = "From r In DataNodeMetrics.incrBytesRead Select SUM(delta)"
        for flags, total in ((["--service", "HBase"], 15), (["--trace", "2"], 4000),
                             (["--where", "duration>1s"], None)):
            self.assertEqual(pythia_json("query", text, source, *flags)["rows"], [[total]])

    def test_a_sample_is_counted_as_it_is_with_a_warning(self):
        result = pythia_json("query", "From s In BlockScanner", self.file(*HADOOP),
                             "--sample-rate", "1%")
        self.assertEqual(result["rows"], [[1]])
        self.assertIn("not scaled up", result["warnings"][0])

    def test_a_point_that_the_flags_leave_out_is_no_mistake(self):
        result = pythia_json("query", "From s In BlockScanner", self.file(*HADOOP),
                             "--service", "HGET")
        self.assertEqual(result["rows"], [[0]])


class Limits(QueryCase):
    def loop(self, count):
        return span("r", 0, count, *(span("A", n, n + 1, n=n) for n in range(count)))

    def test_long_and_deep_requests_stay_within_the_limits(self):
        count = 20_000
        deep = span("A", count, count + 1, n=count - 1)
        for n in reversed(range(count - 1)):
            deep = span("A", n, 2 * count - n, deep, n=n)
        triples = count * (count - 1) * (count - 2) // 6
        for root in (self.loop(count), deep):
            text = "From c In A Join b In A On b -> c Join a In A On a -> b Select COUNT, SUM(a.n)"
            self.assertEqual(self.rows(text, root), [[triples, triples * (count - 3) // 4]])
            text = "From b In A Join a In MostRecent(A) On a -> b Select b.n - a.n, COUNT"
            self.assertEqual(self.rows(text, root), [[1, count - 1]])

    def test_an_exploding_join_ends_in_an_overflow_row_and_spares_other_requests(self):
        text = ("From c In A Join a In A On a -> c Join b In A On b -> c "
                "Where a.n = b.n And c.n < 2 Or a.n < 0 Select c.n, COUNT")
        result = pythia_json("query", text, self.file(self.loop(700), self.loop(3)))
        self.assertEqual(result["rows"], [[1, 2], ["(overflow)", None]])
        self.assertRegex(result["warnings"][0], r"cut short at 50,000,000 tuples .*\(1 time\)")

    def test_too_many_groups_end_in_an_overflow_row(self):
        text = "From b In A Join a In A On a -> b Select a.n, b.n, COUNT Limit 1"
        result = pythia_json("query", text, self.file(self.loop(1500)))
        surplus = 1500 * 1499 // 2 - 1_000_000
        self.assertEqual(result["rows"], [[0, 1, 1], ["(overflow)", "(overflow)", surplus]])
        self.assertIn("1,000,000 groups", result["warnings"][0])


class Output(QueryCase):
    def output(self, *flags, names=("né", "b")):
        root = span("r", 0, 99, *(span("A", n, n + 1, name_=name, n=1.25 - 10 * n)
                                  for n, name in enumerate(names)))
        text = "From a In A Select a.name_ As name, a.n OrderBy a.timestamp"
        return pythia("query", text, self.file(root), *flags).stdout

    def test_each_format(self):
        self.assertEqual(self.output(), "name    a.n\nné     1.25\nb     -8.75\n")
        self.assertEqual(self.output("--format", "csv"), '"name","a.n"\n"né",1.25\n"b",-8.75\n')
        self.assertEqual(self.output("--format=jsonl"),
                         '{"name":"né","a.n":1.25}\n{"name":"b","a.n":-8.75}\n')
        self.assertEqual(self.output("--format", "json"), self.output("--json"))
        self.assertEqual(self.output("-o", self.scratch / "out"), "")
        self.assertEqual((self.scratch / "out").read_text(), self.output())

    def test_text_stays_text(self):
        names = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", 'a",=1', "\x1b[2J\n=1"]
        text = self.output("--format=csv", names=names)
        cells = [row[0] for row in csv.reader(io.StringIO(text))]
        self.assertEqual(cells[1:6], ["'" + name for name in names[:5]])
        self.assertEqual(cells[6:], ["\\x09=1", 'a",=1', "\\x1b[2J\\x0a=1"])
        self.assertNotIn("\x1b", self.output(names=names))
        self.assertEqual([row[0] for row in json.loads(self.output("--json", names=names))["rows"]],
                         names)

    def test_explain_needs_no_input(self):
        text = "From b In B Join a In A On a -> b GroupBy a.duration"
        done = pythia("query", "--explain", text)
        self.assertRegex(done.stdout, r"(?s)OBSERVE.* PACK.*OBSERVE.*UNPACK.*EMIT")
        self.assertIn("a.duration is known only when a ends", done.stderr)
        source = self.file(span("A", 0, 9, span("B", 1, 2)))
        checked = pythia_json("query", "--explain", text, source)
        self.assertEqual(checked["advice"], done.stdout.splitlines())
        self.assertIn("a.duration is known only", checked["warnings"][0])
        self.assertEqual(pythia("query", text, source).stderr, "")

    def test_points_are_listed_as_a_query_writes_them(self):
        source = self.file(span("GET /", 0, 9, span("read", 1, 2, service="db", host="h"),
                                span("read", 3, 4, rows=1)))
        self.assertEqual(pythia("points", source).stdout.splitlines()[:3], [
            '"GET /"  1 time in web', "read  2 times in db, web", "    attr.host, rows"])
        listed = pythia_json("points", source)
        self.assertEqual(listed["points"][1], {
            "name": "read", "count": 2, "services": ["db", "web"],
            "exports": ["error", "host", "rows", "service.name"]})
        self.assertIn("procName", listed["common_exports"])


class Mistakes(QueryCase):
    def test_a_mistake_in_a_file_is_shown_in_its_line(self):
        lines = ["\ufeff# bytes", "From r In DataNodeMetrics.incrBytesRead",
                 "\tSelect 'é', r.detla"]
        query = self.write("q.pivot", "\r\n".join(lines))
        done = pythia("query", f"@{query}", self.file(*HADOOP), status=2)
        self.assertEqual(done.stderr.splitlines(), [
            f"pythia: {query}:3:16: r has no field detla; did you mean delta?",
            "     Select 'é', r.detla",
            "                   ^^^^^",
        ])
        self.assertEqual(done.stdout, "")

    def test_wrong_usage(self):
        cases = {
            "needs the text of a query": [],
            "needs an input": ["From a In A"],
            "did you mean From?": ["Form a In A", "not read"],
            "expected table, json, jsonl or csv": ["From a In A", "x", "--format", "xml"],
            "disagree": ["From a In A", "x", "--format", "csv", "--json"],
        }
        for message, arguments in cases.items():
            self.assertIn(message, pythia("query", *arguments, status=2).stderr)

    def test_a_query_file_that_cannot_be_read(self):
        wide = self.write("wide", "From a In A".encode("utf-16"))
        self.assertIn("is not UTF-8 text", pythia("query", f"@{wide}", "x", status=1).stderr)
        self.assertIn("cannot read the query", pythia("query", f"@{wide}.no", "x", status=1).stderr)


if __name__ == "__main__":
    main()
