"""`pythia analyze` names each kind of cause, and nothing where there is none."""

import harness
from harness import pythia, pythia_json
from workloads import Call, Pool, cache_misses, checkout, record, rpc


class AnalyzeCase(harness.TestCase):
    def analyze(self, make_request, *flags, config=None, **workload):
        if config:
            flags += ("--config", self.write("pythia.yaml", config))
        return pythia_json("analyze", "-", *flags, stdin=record(make_request, **workload))

    def assert_cause(self, report, service, operation, variables, kind="variance"):
        self.assertEqual(report["verdict"], "found")
        first = report["findings"][0]
        self.assertEqual((first["kind"], first["service"], first["operation"]),
                         (kind, service, operation))
        self.assertEqual([variable["name"] for variable in first["variables"]], variables)
        return first

    def assert_healthy(self, report):
        self.assertEqual((report["verdict"], report["findings"]), ("healthy", []))


class Causes(AnalyzeCase):
    def test_a_flag_splits_its_group_into_steady_bins(self):
        report = self.analyze(cache_misses)
        finding = self.assert_cause(report, "stock", "query", ["cached"])
        self.assertEqual(finding["stack"],
                         ["GET /checkout", "call stock", "reserve", "load", "query"])
        self.assertGreater(finding["share"], 0.95)
        self.assertEqual([each["values"] for each in finding["bins"]], ["true", "false"])
        self.assertEqual(sum(each["count"] for each in finding["bins"]), 400)
        self.assertLess(max(each["cov"] for each in finding["bins"]), 0.1)
        self.assertEqual(len(report["findings"]), 1)

    def test_a_quantity(self):
        def request(moment):
            rows = moment.randrange(1, 100)
            return checkout(moment, Call("query", moment.about(rows), attributes={"rows": rows}))
        finding = self.assert_cause(self.analyze(request), "stock", "query", ["rows"])
        self.assertGreater(finding["variables"][0]["correlation"], 0.95)

    def test_an_attribute_of_an_ancestor(self):
        def request(moment):
            tenant = moment.choice(["small", "medium", "huge"])
            query = Call("query", moment.about(70 if tenant == "huge" else 8))
            return checkout(moment, query, attributes={"tenant": tenant})
        self.assert_cause(self.analyze(request), "stock", "query", ["tenant"])

    def test_a_slow_host(self):
        def request(moment):
            host = f"db-{moment.randrange(4)}"
            own_ms = moment.about(60 if host == "db-2" else 8)
            return checkout(moment, rpc("db", "select", own_ms, host=host))
        finding = self.assert_cause(self.analyze(request), "db", "select", ["host.name"])
        self.assertEqual(finding["bins"][-1]["values"], "db-2")

    def test_a_queue(self):
        pool = Pool(2)

        def request(moment):
            return checkout(moment, Call("query", pool.stay_ms(moment.now_ms, moment.about(40))))
        finding = self.assert_cause(self.analyze(request, count=800, gap_ms=25),
                                    "stock", "query", ["concurrency"])
        self.assertIn("queue behind each other", finding["summary"])

    def test_slow_periods_are_no_queue(self):
        def request(moment):
            slow = moment.now_ms % 4000 < 1000
            return checkout(moment, Call("query", moment.about(200 if slow else 8)))
        self.assert_cause(self.analyze(request, count=800, gap_ms=20), "stock", "query", [])

    def test_a_repeated_call(self):
        def request(moment):
            count = 30 if moment.random() < 0.2 else 2
            fetches = [Call("fetch", moment.about(3)) for _ in range(count)]
            return checkout(moment, Call("query", 1, fetches))
        finding = self.analyze(request)["findings"][0]
        self.assertEqual(finding["operation"], "fetch")
        self.assertIn("more often", finding["summary"])

    def test_a_slow_link_is_not_the_work_of_either_end(self):
        def request(moment):
            link_ms = moment.about(50 if moment.random() < 0.2 else 1)
            return checkout(moment, rpc("db", "select", moment.about(8), link_ms=link_ms))
        finding = self.assert_cause(self.analyze(request), "db", "select", [])
        self.assertIn("the link from stock to db", finding["summary"])

    def test_a_branch_that_is_critical_only_when_slow(self):
        def request(moment):
            slow = moment.random() < 0.2
            branches = [rpc("prices", "quote", moment.about(20)),
                        rpc("ads", "pick", moment.about(80 if slow else 10))]
            return checkout(moment, Call("gather", 1, branches, parallel=True))
        self.assert_cause(self.analyze(request), "ads", "pick", [])

    def test_places_that_rise_together_are_one_finding(self):
        def request(moment):
            factor = 8 if moment.random() < 0.25 else 1
            calls = [Call("read", moment.about(6 * factor)),
                     Call("write", moment.about(4 * factor))]
            return checkout(moment, Call("query", 1, calls))
        [finding] = self.analyze(request)["findings"]
        self.assertEqual(finding["operation"], "read")
        self.assertEqual([each["operation"] for each in finding["covaries_with"]], ["write"])

    def test_a_pause_that_hits_any_call_is_blamed_on_their_service(self):
        def request(moment):
            calls = [Call(f"part {letter}", moment.about(1)) for letter in "abcdefghijklmnopqrst"]
            moment.choice(calls).own_ms += 80 * (moment.random() < 0.2)
            return checkout(moment, rpc("db", "select", 1, calls))
        finding = self.assert_cause(self.analyze(request), "db", "select", [])
        self.assertIn("with all that it calls", finding["summary"])

    def test_a_second_cause_shows_within_a_bin_of_the_first(self):
        def request(moment):
            cached = moment.random() < 0.7
            calls = [Call("read", moment.about(5 if cached else 400), [], "", {"cached": cached}),
                     Call("lock", moment.about(40 if moment.random() < 0.3 else 1))]
            return checkout(moment, Call("query", 1, calls))
        findings = self.analyze(request)["findings"]
        self.assertEqual([(each["operation"], each["subgroup"]) for each in findings],
                         [("read", None), ("lock", "cached = true")])

    def test_requests_recorded_in_less_detail_add_no_finding(self):
        def request(moment):
            rows = moment.randrange(1, 100)
            query = Call("query", moment.about(rows), attributes={"rows": rows})
            whole = checkout(moment, query)
            if moment.index < 40:
                load = whole.children[1].children[0].children[1]
                load.own_ms, load.children = load.own_ms + query.own_ms, []
            return whole
        self.assertEqual([each["operation"] for each in self.analyze(request)["findings"]],
                         ["query"])

    def test_a_consistently_slow_group(self):
        def request(moment):
            if moment.random() < 0.93:
                return checkout(moment)
            return Call("GET /report", 5, [rpc("db", "scan", moment.about(900))], "web")
        finding = self.assert_cause(self.analyze(request, count=600), "db", "scan", [], "slow")
        self.assertEqual(finding["group"], "web GET /report")

    def test_slight_variance_ranks_below_great_slowness(self):
        def request(moment):
            if moment.index % 20 == 0:
                return Call("KEYS", moment.about(90), service="cache")
            return Call("GET", 2 if moment.random() < 0.1 else 0.05, service="cache")
        findings = self.analyze(request, count=1000)["findings"]
        self.assertEqual([finding["operation"] for finding in findings], ["KEYS", "GET"])

    def test_an_argument_ranks_above_a_result(self):
        def request(moment):
            rows = moment.randrange(1, 100)
            values = {"return": rows * 3, "limit": rows + moment.randrange(20)}
            return checkout(moment, Call("query", moment.about(rows), attributes=values))
        self.assert_cause(self.analyze(request), "stock", "query", ["limit", "return"])

    def test_a_call_that_only_some_requests_make(self):
        def request(moment):
            disk = [Call("read disk", moment.about(60))] if moment.random() < 0.3 else []
            return checkout(moment, Call("query", moment.about(8), disk))
        self.assertIn("read disk, which the others do not",
                      self.analyze(request)["findings"][0]["summary"])

    def test_a_few_requests_are_enough_if_they_are_blatantly_slow(self):
        def workload(slow_ms):
            return lambda moment: (checkout(moment) if moment.index % 60 else
                                   Call("GET /report", moment.about(slow_ms), service="web"))
        self.assert_cause(self.analyze(workload(2000)), "web", "GET /report", [], "slow")
        self.assert_healthy(self.analyze(workload(200)))

    def test_ids_and_recorded_durations_explain_nothing(self):
        def request(moment):
            own_ms = moment.about(60 if moment.random() < 0.3 else 8)
            attributes = {"request.id": f"r{moment.index}", "spent": own_ms,
                          "db.latency": round(own_ms / 7)}
            return checkout(moment, Call("query", own_ms, attributes=attributes))
        self.assert_cause(self.analyze(request), "stock", "query", [])

    def test_an_id_is_the_same_in_every_run(self):
        ids = {self.analyze(cache_misses, seed=seed)["findings"][0]["id"] for seed in (1, 2)}
        self.assertEqual(len(ids), 1)


class NoCause(AnalyzeCase):
    def test_a_mix_of_steady_types(self):
        def request(moment):
            if moment.random() < 0.5:
                return checkout(moment)
            return Call(f"GET /users/{moment.index}", moment.about(15), service="web")
        report = self.analyze(request)
        self.assert_healthy(report)
        self.assertCountEqual([group["name"] for group in report["groups"]],
                              ["web GET /checkout", "web GET /users/{id}"])

    def test_health_checks_do_not_make_real_work_look_slow(self):
        self.assert_healthy(self.analyze(
            lambda moment: (Call("GET /healthz", moment.about(0.2), service="web")
                            if moment.index % 20 else checkout(moment)), count=1000))

    def test_erratic_work_that_nobody_waits_for(self):
        def request(moment):
            mail = Call("mail", moment.expovariate(1 / 200), service="mailer", kind="consumer")
            return checkout(moment, Call("query", moment.about(8), [mail]))
        self.assert_healthy(self.analyze(request))

    def test_a_loop_over_a_few_items(self):
        def request(moment):
            fetches = [Call("fetch", moment.about(5)) for _ in range(moment.randint(1, 5))]
            return checkout(moment, Call("query", 1, fetches))
        self.assert_healthy(self.analyze(request))

    def test_requests_that_fail_fast_are_a_group_apart(self):
        def request(moment):
            if moment.random() < 0.8:
                return checkout(moment)
            return Call("GET /checkout", moment.uniform(1, 20), service="web", failed=True)
        report = self.analyze(request)
        self.assert_healthy(report)
        self.assertEqual([group["errors"] for group in report["groups"]],
                         [0, report["groups"][1]["count"]])

    def test_a_lone_outlier_is_a_warning(self):
        report = self.analyze(
            lambda moment: checkout(moment, Call("query", 5000 if moment.index == 7 else 8)))
        self.assert_healthy(report)
        self.assertRegex(report["warnings"][0], "5.00 s of it in stock's query")

    def test_too_few_requests_are_inconclusive(self):
        report = self.analyze(cache_misses, count=8)
        self.assertEqual(report["verdict"], "inconclusive")
        self.assertIn("too few requests", report["warnings"][0])


class Overrides(AnalyzeCase):
    def test_an_expectation_by_attribute(self):
        report = self.analyze(cache_misses, config="expectations: [{by: cached}]")
        self.assertEqual([group["name"] for group in report["groups"]],
                         ["web GET /checkout [cached=true]", "web GET /checkout [cached=false]"])
        self.assertNotIn("variance", [finding["kind"] for finding in report["findings"]])

    def test_an_expectation_by_path(self):
        def request(moment):
            disk = [Call("read disk", moment.about(25))] if moment.random() < 0.4 else []
            return checkout(moment, Call("query", moment.about(8), disk))
        self.assertEqual(self.analyze(request)["verdict"], "found")
        report = self.analyze(
            request, config="expectations: [{name: cold, path: ['stock:load', 'read .*']}]")
        self.assert_healthy(report)
        self.assertEqual(report["groups"][1]["name"], "web GET /checkout [cold]")

    def test_accepted_variance(self):
        self.assert_healthy(self.analyze(cache_misses, config="ignore: ['stock:load']"))

    def test_a_least_impact(self):
        self.assert_healthy(self.analyze(cache_misses, config="thresholds: {min_impact: 1s}"))


class Selection(AnalyzeCase):
    def count(self, *flags):
        return sum(group["count"] for group in self.analyze(cache_misses, *flags)["groups"])

    def test_conditions_part_the_requests(self):
        missed = self.count("--where", "cached=false")
        self.assertEqual(missed + self.count("--where", "cached=true"), 400)
        self.assertEqual(missed, self.count("--where", "duration>50ms"))

    def test_a_name_from_the_report_selects_its_requests(self):
        report = self.analyze(lambda moment: Call(f"GET /users/{moment.index}", 5, service="web"),
                              "--where", "operation=GET /users/{id}")
        self.assertEqual(report["groups"][0]["count"], 400)

    def test_times_part_the_requests(self):
        early = self.count("--until", "2024-03-15T10:00:10Z")
        self.assertAlmostEqual(early, 100, delta=30)
        self.assertEqual(early + self.count("--since", "2024-03-15T10:00:10Z"), 400)

    def test_a_service_as_the_root(self):
        finding = self.analyze(cache_misses, "--service", "stock")["findings"][0]
        self.assertEqual(finding["stack"], ["reserve", "load", "query"])

    def test_slow_requests_that_were_kept_more_often_weigh_less(self):
        def request(moment):
            slow = moment.index % 2
            return Call("GET /", 100 if slow else 10, service="web",
                        trace_state="ot=th:0" if slow else "ot=th:c")
        [group] = self.analyze(request)["groups"]
        self.assertEqual((group["count"], group["estimated_count"]), (400, 1000))
        self.assertAlmostEqual(group["mean_us"], (4 * 10_000 + 100_000) / 5)

    def test_sampled_input_says_that_it_hides_queues(self):
        report = self.analyze(
            lambda moment: checkout(moment, Call("query", moment.choice([8, 8, 60]))),
            "--sample-rate", "10%")
        self.assertEqual(report["groups"][0]["estimated_count"], 4000)
        self.assertIn("a queue may not show", report["warnings"][0])


class Terminal(harness.TestCase):
    def test_the_cause_comes_first_then_the_evidence_then_the_next_step(self):
        text = pythia("analyze", "-", stdin=record(cache_misses)).stdout
        self.assertEqual(text.splitlines()[0],
                         "1. Some web GET /checkout requests are slow because stock's query takes "
                         "longer when cached is false.")
        self.assertRegex(text, r"(?s)Share .*█.*Variable +cached.*Examples +\w{32} .*Next ")

    def test_an_example_can_be_looked_up(self):
        traces = self.write("traces.jsonl", record(cache_misses))
        example = pythia_json("analyze", traces)["findings"][0]["examples"][0]
        [path] = pythia_json("path", traces, "--trace", example)["paths"]
        longest = max(path["segments"], key=lambda segment: segment["duration_us"])
        self.assertEqual(longest["operation"], "query")
        self.assertAlmostEqual(sum(segment["duration_us"] for segment in path["segments"]),
                               path["duration_us"])

    def test_a_healthy_report_still_shows_where_the_time_goes(self):
        text = pythia("analyze", "-", stdin=record(checkout)).stdout
        self.assertRegex(text, r"(?s)^Healthy.* 2\d% in stock's query")


if __name__ == "__main__":
    harness.main()
