"""The server's worker and reporter: late spans, limits, the window, history and expectations."""

import time
from dataclasses import replace

import harness
import serving
import trace_files
import workloads
from trace_files import EPOCH_US, REQUEST, Span
from waiting import eventually

EXPECTATION = "expectations:\n  - by: cached\n"


def misses(count=200):
    return workloads.as_one_document(workloads.record(workloads.cache_misses, count))


def report_of(server, traces):
    return eventually(lambda: server.api("/report"), lambda report: report["traces"] == traces)


def rows_of(server):
    return {int(row["trace_id"], 16): (row["group"], row["spans"])
            for row in server.api("/traces")["traces"]}


class ContinuousTest(serving.ServerCase):
    def test_late_and_repeated_spans_recompute_the_row_even_after_a_restart(self):
        server = self.serve()
        root, query, render = REQUEST
        other = [replace(span, trace=0xa2) for span in REQUEST]
        server.send([root, *other])
        group = "web GET /café"
        eventually(lambda: rows_of(server) == {0xa1: (group, 1), 0xa2: (group, 3)})
        server.send([query, root, other[0]])
        eventually(lambda: server.metrics()["pythia_worker_recomputed_traces_total"] == 2)
        eventually(lambda: rows_of(server) == {0xa1: (group, 2), 0xa2: (group, 3)})

        server.stop()
        server.start()
        server.send([render, root])
        eventually(lambda: rows_of(server) == {0xa1: (group, 3), 0xa2: (group, 3)})
        self.assertEqual(server.metrics()["pythia_worker_spans_total"], 2)

    def test_history_and_expectations_survive_a_kill(self):
        server = self.serve()
        server.send(misses())
        finding = report_of(server, 200)["findings"][0]
        self.assertEqual((finding["operation"], finding["ended"]), ("query", None))
        server.kill()
        server.start()
        self.assertEqual(server.api("/report")["findings"], [finding])
        self.assertEqual(server.api("/findings")["findings"], [finding])

        refusal = server.api("/expectations", "ignore: '('", "PUT", 400)
        self.assertRegex(refusal["error"], "line 1: regular expression")
        server.api("/expectations", EXPECTATION, "PUT", 204)
        server.kill()
        server.start()
        stored = server.call("/api/v1/expectations", token=server.token)
        self.assertEqual(stored.body.decode(), EXPECTATION)
        self.assertEqual([group["name"] for group in server.api("/report")["groups"]],
                         ["web GET /checkout [cached=true]", "web GET /checkout [cached=false]"])
        self.assertEqual(server.api("/findings")["findings"][0], finding)

    def test_a_busy_type_has_the_figures_of_all_and_only_new_traces_are_read(self):
        server = self.serve()
        spans = [Span(1, 0, "tick", n * 100, n * 100 + 50, trace=n + 1) for n in range(5010)]
        server.send(spans[:5000])
        report = report_of(server, 5000)
        self.assertEqual(report["window"]["diagnosed_traces"], 4096)
        self.assertEqual((report["groups"][0]["count"], report["warnings"]), (5000, []))
        server.send(spans[5000:])
        report_of(server, 5010)
        eventually(lambda: server.metrics()["pythia_report_fetched_traces_total"] == 4096 + 10)

    def test_the_window_follows_the_newest_request_that_is_not_absurd(self):
        server = self.serve("--window", "1m")
        now_us = int(time.time() * 1e6) - EPOCH_US
        starts = {"old": -61 * 10**6, "kept": -59 * 10**6, "newest": 0,
                  "ahead": now_us + 3600 * 10**6, "absurd": now_us + 10**15}
        server.send([Span(1, 0, name, start, start + 5, trace=n + 1)
                     for n, (name, start) in enumerate(starts.items())])
        self.assertCountEqual([group["name"] for group in report_of(server, 3)["groups"]],
                              ["web kept", "web newest", "web ahead"])
        self.assertEqual(len(rows_of(server)), 5)

    def test_a_flood_of_types_and_a_huge_trace_are_capped_visibly(self):
        def with_url(span):
            path = f"/page/{''.join(chr(ord('g') + int(digit)) for digit in str(span.trace))}"
            attributes = workloads.key_values({"url.path": path})
            return trace_files.otlp_span(span) | {"attributes": attributes}

        server = self.serve()
        flood = [Span(1, 0, "GET", 0, 5, "flooded", trace=1000 + n) for n in range(600)]
        server.send(trace_files.otlp(flood, with_url))
        server.send(trace_files.requests(30) + [Span(0xd, 0xe, "stray", 1, 2)])
        for first in range(2, 100_100, 25_025):
            server.send([Span(n, 1, "step", 1, 2, trace=7) for n in range(first, first + 25_025)])
        server.send([Span(1, 0, "batch", 0, 9, trace=7), Span(1, 0, "batch", 0, 9, trace=8)])

        report = report_of(server, 632)
        counts = {group["name"]: group["count"] for group in report["groups"]}
        self.assertEqual((counts["flooded (other requests)"], counts["web GET /café"]), (100, 30))
        warnings = "\n".join(report["warnings"])
        self.assertIn("flooded has too many request types: 100", warnings)
        self.assertIn(f"in 1 trace, such as {0xa1:032x}, spans whose parent has not", warnings)
        self.assertIn("1 trace not diagnosed: more than 100,000 spans", warnings)
        self.assertEqual([row["cut"] for row in server.api("/traces?group=web+batch")["traces"]],
                         [False, True])
        path = server.call("/api/v1/traces/7/path?service=none", token=server.token)
        self.assertEqual(path.headers["Pythia-Cut"], "true")

    def test_retention_spares_the_examples(self):
        server = self.serve("--retention", "3s")
        server.send(misses())
        examples = report_of(server, 200)["findings"][0]["examples"]
        eventually(lambda: set(rows_of(server)) == {int(trace, 16) for trace in examples})
        self.assertEqual(len(server.spans_of(examples[0])), 10)


if __name__ == "__main__":
    harness.main()
