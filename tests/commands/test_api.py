"""The API gives for stored traces what the commands give for a file of them."""

import json
import re
from dataclasses import replace
from urllib.parse import urlencode

import harness
import serving
import trace_files
import workloads
from harness import pythia, pythia_json
from trace_files import Span
from waiting import eventually
from workloads import Call

COUNT = 300
MIDDLE = "2024-03-15T10:00:15Z"
QUERY = "From q In query GroupBy q.cached Select q.cached, COUNT, AVERAGE(q.duration)"


def request(moment):
    if moment.index % 10 == 9:
        return Call("GET /cart", moment.about(3), service="web", failed=moment.index == 9)
    return workloads.cache_misses(moment, chance=0.1 if moment.now_ms < 15_000 else 0.6)


def route(path, **parameters):
    return f"{path}?{urlencode(parameters, doseq=True)}"


class SameAsCommandsTest(serving.ServerCase):
    """One server for all, as filling it takes a moment."""

    @classmethod
    def setUpClass(cls):
        case = cls()
        harness.TestCase.setUp(case)
        cls.addClassCleanup(case.doCleanups)
        cls.file = case.write("traces", workloads.record(request, COUNT))
        cls.server = case.serve()
        cls.server.send(workloads.as_one_document(cls.file.read_bytes()))
        cls.report = eventually(lambda: cls.server.api("/report"), lambda r: r["traces"] == COUNT)

    def get(self, path, **parameters):
        return self.server.api(route(path, **parameters))

    def raw(self, path, body=None, **parameters):
        return self.server.call("/api/v1" + route(path, **parameters), body,
                                token=self.server.token)

    def test_the_continuous_report_is_that_of_analyze(self):
        report = json.loads(json.dumps(self.report))
        self.assertEqual(report.pop("window")["diagnosed_traces"], COUNT)
        self.assertEqual(report["findings"][0]["operation"], "query")
        for finding in report["findings"]:
            self.assertIsNotNone(finding["began"])
            finding["began"] = None
        self.assertEqual(report, pythia_json("analyze", self.file))

    def test_each_analysis_agrees_with_its_command(self):
        cases = [
            ("/report", "analyze", {"service": "stock"}),
            ("/report", "analyze", {"operation": "GET /ch*", "where": ["shard>0", "shard<3"]}),
            ("/compare", "compare", {"at": MIDDLE, "min_change": "5%"}),
            ("/compare", "compare", {"by": "cached"}),
            ("/compare", "compare", {"split": "duration>50ms"}),
            ("/anomalies", "anomalies", {}),
            ("/model", "model", {"what_if": ["stock:query=0.5x"], "service": "web"}),
            ("/query/points", "points", {"service": "web", "until": MIDDLE}),
        ]
        for path, command, parameters in cases:
            flags = [f"--{name.replace('_', '-')}={value}" for name, values in parameters.items()
                     for value in (values if isinstance(values, list) else [values])]
            with self.subTest(path=path, parameters=parameters):
                self.assertEqual(self.get(path, **parameters),
                                 pythia_json(command, self.file, *flags))

    def test_a_period_is_held_against_a_baseline(self):
        divided = self.get("/compare", at=MIDDLE)["findings"][0]
        periods = self.get("/compare", baseline_until=MIDDLE)["findings"][0]
        self.assertEqual((periods["operation"], periods["after_us"]),
                         ("query", divided["after_us"]))
        self.assertEqual(self.get("/anomalies", baseline_until=MIDDLE)["warnings"], [])

    def test_queries(self):
        self.assertEqual(self.server.api("/query", QUERY), pythia_json("query", QUERY, self.file))
        self.assertEqual(self.raw("/query", QUERY, format="csv").body.decode(),
                         pythia("query", QUERY, self.file, "--format", "csv").stdout)
        self.assertEqual(self.server.api("/query?explain", QUERY),
                         pythia_json("query", QUERY, self.file, "--explain"))

    def test_a_trace_and_its_path(self):
        trace = self.report["findings"][0]["examples"][0]
        converted = pythia("convert", self.file, "--to", "otlp-json", "--trace", trace)
        self.assertEqual(self.get(f"/traces/{trace}"), json.loads(converted.stdout))
        self.assertEqual(self.get(f"/traces/{trace}/path"),
                         pythia_json("path", self.file, "--trace", trace))

    def test_groups_have_a_histogram_and_a_series(self):
        groups = self.get("/groups", steps=7)["groups"]
        self.assertEqual([(group["name"], group["count"], group["errors"]) for group in groups],
                         [("web GET /checkout", 270, 0), ("web GET /cart", 29, 0),
                          ("web GET /cart (failed)", 1, 1)])
        self.assertEqual(sum(bucket["count"] for bucket in groups[0]["histogram"]), 270)
        self.assertEqual(len(groups[0]["series"]), 7)
        self.assertEqual(sum(step["count"] for step in groups[0]["series"]), 270)
        exact_us = self.report["groups"][0]["p50_us"]
        self.assertAlmostEqual(groups[0]["p50_us"] / exact_us, 1, delta=0.05)

    def test_searches(self):
        missed = pythia_json("query", "From q In query Where q.cached == false Select COUNT",
                             self.file)["rows"][0][0]
        cases = [({}, COUNT), ({"group": "web GET /cart"}, 29), ({"failed": "true"}, 1),
                 ({"service": "auth"}, 270), ({"root_service": "auth"}, 0),
                 ({"where": "cached=false"}, missed), ({"min_duration": "55ms"}, missed)]
        for parameters, count in cases:
            with self.subTest(parameters):
                self.assertEqual(len(search(self.server, limit=70, **parameters)), count)
        durations = [row["duration_us"] for row in search(self.server, order="slowest", limit=70)]
        self.assertEqual(durations, sorted(durations, reverse=True))

    def test_the_export_in_pages_is_the_file(self):
        pages = [self.raw("/export", limit=128)]
        while page := pages[-1].headers["Pythia-Next-Page"]:
            pages.append(self.raw("/export", limit=128, page=page))
        self.assertEqual(len(pages), 3)
        exported = self.write("exported", b"".join(page.body for page in pages))
        self.assertEqual(pythia_json("analyze", exported), pythia_json("analyze", self.file))

    def test_an_answer_says_when_it_was_cut(self):
        for parameters in ({}, {"group": "web GET /checkout"}):
            answer = self.raw("/report", max_spans=500, **parameters)
            self.assertEqual(answer.headers["Pythia-Cut"], "true")
            self.assertRegex(answer.json["warnings"][0], "^cut: only the latest")
            self.assertLess(answer.json["spans"], 600)
        self.assertIsNone(self.raw("/report", service="web").headers["Pythia-Cut"])

    def test_mistakes_are_named(self):
        cases = [
            ("/report?servce=a", None, 400, "unknown parameter 'servce'; .* takes .*service"),
            ("/report?since=soon", None, 400, "since=soon: expected a time"),
            ("/report?since=2024-01-02&until=2024-01-01", None, 400, "until must be after"),
            ("/report?service=a&service=b", None, 400, "service is given twice"),
            ("/traces?where=x", None, 400, "where=x: expected a name"),
            ("/traces?limit=0", None, 400, "from 1 to 10000"),
            ("/traces?page=7", None, 400, "an earlier page"),
            ("/traces/nonsense", None, 404, "no trace nonsense"),
            ("/export?format=xml", None, 400, "expected one of .*otlp-json"),
            ("/compare", None, 400, "choose one of"),
            ("/compare?by=colour", None, 400, "colour"),
            ("/model?what_if=stock:querry%3D2x", None, 400, "stock:query"),
            ("/model?service=nobody", None, 400, "no stored request"),
            ("/query", "From q In querry Select COUNT", 400, "query:1:11: .*querry"),
            ("/query", "", 400, "query:1:1"),
        ]
        for path, body, status, message in cases:
            with self.subTest(path):
                self.assertRegex(self.server.api(path, body, status=status)["error"], message)

    def test_the_description_has_every_route_and_parameter(self):
        text = self.raw("/openapi.yaml").body.decode()
        self.assertEqual(text, (harness.ROOT / "docs" / "openapi.yaml").read_text())
        described = dict(operations_in(text))
        served = {(each["method"], each["path"]) for each in self.get("/routes")["routes"]
                  if each["path"].startswith(("/api/", "/healthz", "/metrics"))}
        self.assertEqual(set(described), served)
        for (method, path), names in described.items():
            if "since" in names or "where" in names:
                refusal = self.server.api(path.removeprefix("/api/v1") + "?x", None, method, 400)
                self.assertCountEqual(refusal["error"].split("takes ")[1].split(", "), names, path)


def operations_in(openapi):
    """Each method and path, with the names of its query's parameters."""
    paths = openapi.split("\npaths:")[1].split("\ncomponents:")[0]
    for path, item in re.findall(r"^  (/\S*):\n((?:   .*\n?)+)", paths, re.MULTILINE):
        for method, body in re.findall(r"^    (get|post|put|delete):\n((?:     .*\n?)+)", item,
                                       re.MULTILINE):
            names = re.findall(r"(?:/parameters/|\{name: )(\w+)", body)
            yield (method.upper(), path), set(names) - {"id"}


def search(server, **parameters):
    answer = server.api(route("/traces", **parameters))
    rows = answer["traces"]
    while answer["next_page"]:
        answer = server.api(route("/traces", **parameters, page=answer["next_page"]))
        rows += answer["traces"]
    return rows


class PagingTest(serving.ServerCase):
    def test_pages_lose_and_repeat_nothing_among_equal_keys(self):
        server = self.serve()
        root = Span(1, 0, "tick", 0, 0)
        server.send([replace(root, trace=n + 1, start=n // 7, end=n // 7 + n % 2)
                     for n in range(40)])
        eventually(lambda: len(search(server)) == 40)
        for order in ("newest", "slowest"):
            found = [int(row["trace_id"], 16) for row in search(server, order=order, limit=3)]
            self.assertCountEqual(found, range(1, 41))

    def test_a_large_trace_is_one_document(self):
        server = self.serve()
        server.send(trace_files.REQUEST + [Span(n, 0xa, "step", 1, 2) for n in range(100, 3100)])
        self.assertEqual(len(server.spans_of(0xa1)), 3003)


if __name__ == "__main__":
    harness.main()
