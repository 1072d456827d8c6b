"""`pythia replay` runs the whole loop on a recording."""

import harness
from harness import pythia, pythia_json
from trace_files import Span, lines, otlp
from workloads import Call, cache_misses, checkout, record


def bushy(moment, depth=3, name="step"):
    """121 operations, of which one leaf is slow for big payloads."""
    if depth < 0 and name == "step-b-c-a-b":
        big = moment.random() < 0.3
        return Call(name, moment.about(60 if big else 1), attributes={"big": big})
    children = [bushy(moment, depth - 1, f"{name}-{letter}") for letter in "abc" if depth >= 0]
    return Call(name, moment.about(0.2), children, "web" if depth == 3 else "")


def names(points):
    return {point["name"] for point in points}


def actions(report):
    return [step["action"] for step in report["instrumentation"]["lineage"]]


class ReplayCase(harness.TestCase):
    def replay(self, traces, *flags, config=None):
        if config:
            flags += ("--config", self.write("pythia.yaml", config))
        return pythia_json("replay", "-", *flags, stdin=traces)


class Search(ReplayCase):
    def test_every_strategy_reaches_the_leaf_with_few_points(self):
        traces = record(bushy, count=300)
        cycles = {}
        for strategy in ("auto", "hierarchical", "binary", "covariance"):
            with self.subTest(strategy):
                report = self.replay(traces, "--strategy", strategy)
                [finding] = report["findings"]
                self.assertEqual((finding["operation"], finding["variables"][0]["name"]),
                                 ("step-b-c-a-b", "big"))
                loop = report["instrumentation"]
                self.assertEqual(loop["available"], 122)
                self.assertLessEqual(loop["enabled"], 6)
                cycles[strategy] = loop["cycles"]
        self.assertLess(cycles["binary"], cycles["hierarchical"])

    def test_the_lineage_accounts_for_every_point_and_keeps_slow_requests(self):
        loop = self.replay(record(cache_misses))["instrumentation"]
        enabled = {"GET /checkout"}
        for step in loop["lineage"]:
            enabled = enabled - names(step["disabled"]) | names(step["enabled"])
            self.assertTrue(step["evidence"])
        self.assertEqual(enabled, names(loop["points"]))
        self.assertFalse(enabled & {"shard", "render", "verify"}, "they explained nothing")

        self.assertTrue(all(step["outcome"] for step in loop["lineage"][:-1]))
        spans = loop["lineage"][-1]["slow_request"]["spans"]
        [query] = [span for span in spans if span["operation"] == "query"]
        self.assertEqual(query["variables"]["cached"], "false")

    def test_a_healthy_system_keeps_to_the_skeleton(self):
        report = self.replay(record(checkout))
        self.assertEqual(report["verdict"], "healthy")
        self.assertEqual(report["instrumentation"]["peak_enabled"], 1)

    def test_a_problem_that_starts_later_is_found(self):
        report = self.replay(record(
            lambda moment: cache_misses(moment, 0.3 * (moment.index > 1500)), count=2500))
        [finding] = report["findings"]
        self.assertEqual((finding["operation"], finding["ended"]), ("query", None))
        self.assertGreater(finding["began"], "2024-03-15T10:02:20")

    def test_the_points_of_a_problem_that_ended_are_removed(self):
        report = self.replay(record(
            lambda moment: cache_misses(moment, 0.3 * (moment.index < 800)), count=2500))
        [finding] = report["findings"]
        self.assertEqual(finding["operation"], "query")
        self.assertIn("were slow", finding["summary"])
        self.assertEqual(names(report["instrumentation"]["points"]), {"GET /checkout"})

    def test_two_problems_in_one_type_are_both_found(self):
        def request(moment):
            whole = cache_misses(moment)
            whole.children[2].own_ms += 45 * (moment.random() < 0.3)
            return whole
        findings = self.replay(record(request, count=2000))["findings"]
        self.assertCountEqual([finding["operation"] for finding in findings], ["query", "render"])

    def test_a_pause_that_hits_any_call_is_not_pinned_on_one(self):
        def request(moment):
            calls = [Call(f"part {letter}", moment.about(1)) for letter in "abcdefghijklmnopqrst"]
            moment.choice(calls).own_ms += 80 * (moment.random() < 0.2)
            return Call("GET /", 1, calls, "web")
        [finding] = self.replay(record(request, count=600))["findings"]
        self.assertEqual(finding["operation"], "GET /")
        self.assertIn("No one call stands out", finding["next_step"])

    def test_one_function_beneath_many_callers(self):
        def request(moment):
            calls = [Call(f"part {letter}", moment.about(1), [Call("allocate", 0.1)])
                     for letter in "abcdefghijklmnopqrst"]
            moment.choice(calls).children[0].own_ms += 80 * (moment.random() < 0.2)
            return Call("GET /", 1, calls, "web")
        report = self.replay(record(request, count=600), "--strategy", "hierarchical")
        self.assertEqual([finding["operation"] for finding in report["findings"]], ["allocate"])

    def test_spans_that_never_mattered_are_listed(self):
        traces = record(cache_misses)
        self.assertEqual(self.replay(traces)["instrumentation"]["unused"],
                         [{"service": "web", "operation": "escape", "spans": 400}])
        self.assertRegex(pythia("replay", "-", stdin=traces).stdout,
                         r"400 spans of 1 operation never mattered.*\n +400  web's escape")

    def test_odd_recordings(self):
        chain = [Span(n + 1, n, "level", n, 300_000 - n) for n in range(100_000)]
        for name, spans in (("one span", chain[:1]), ("a deep chain", chain)):
            with self.subTest(name):
                report = self.replay(lines([otlp(spans)]))
                self.assertEqual((report["verdict"], report["spans"]), ("inconclusive", len(spans)))


class Budget(ReplayCase):
    def test_a_tight_budget_samples_the_detail_and_still_gets_there(self):
        traces = record(cache_misses, count=3000, gap_ms=1)
        free = self.replay(traces, "--budget", "none")["instrumentation"]
        report = self.replay(traces, "--budget", "0.01%")
        self.assertEqual(report["findings"][0]["operation"], "query")
        self.assertEqual(report["groups"][0]["count"], 3000, "every request is still timed")
        self.assertLess(report["instrumentation"]["overhead"], 0.0001)
        self.assertGreater(free["overhead"], 0.0001)

    def test_the_tighter_of_two_budgets_holds(self):
        report = self.replay(record(cache_misses), "--budget", "100B/s", "--budget", "50%")
        self.assertIn("defer", actions(report))
        self.assertEqual(report["instrumentation"]["peak_enabled"], 1)
        self.assertIn("raise --budget", " ".join(report["warnings"]))
        self.assertTrue(report["findings"][0]["unfinished"])


class Overrides(ReplayCase):
    def test_a_pinned_point_stays_on(self):
        report = self.replay(record(checkout), config="pin: ['web:rend*']")
        self.assertEqual(names(report["instrumentation"]["points"]), {"GET /checkout", "render"})

    def test_a_banned_point_is_never_seen(self):
        report = self.replay(record(cache_misses), config="ban: [query]")
        self.assertEqual(report["findings"][0]["operation"], "load")
        for step in report["instrumentation"]["lineage"]:
            self.assertNotIn("query", names(step["enabled"]))

    def test_accepted_variance_starts_no_search(self):
        report = self.replay(record(cache_misses), config="ignore: [query]")
        self.assertEqual((report["verdict"], actions(report)), ("healthy", []))

    def test_an_expectation_turns_on_what_it_needs(self):
        report = self.replay(record(cache_misses), config="expectations: [{by: cached}]")
        self.assertEqual([group["name"] for group in report["groups"]][:2],
                         ["web GET /checkout [cached=true]", "web GET /checkout [cached=false]"])
        self.assertEqual((report["findings"], report["warnings"]), ([], []))

    def test_an_override_that_does_nothing_is_reported(self):
        report = self.replay(record(checkout), config="{pin: [rendre], ban: ['GET /checkout']}")
        self.assertEqual(report["warnings"],
                         ["no point to pin matches 'rendre'",
                          "cannot ban 'GET /checkout': the skeleton is always on"])


if __name__ == "__main__":
    harness.main()
