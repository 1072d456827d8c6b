"""`pythia compare` finds what was changed between two workloads, and nothing else."""

import harness
from harness import pythia, pythia_json
from workloads import Call, checkout, record, rpc


def places(report):
    return [(finding["service"], finding["operation"]) for finding in report["findings"]]


def with_query(ms):
    return lambda moment: checkout(moment, Call("query", moment.about(ms)))


def page(moment, children, name="GET /page", own_ms=10, **details):
    return Call(name, moment.about(own_ms), children, service="web", **details)


def lookups(moment, count):
    return [rpc("db", "lookup", moment.about(5)) for _ in range(count)]


class Comparison(harness.TestCase):
    def paths(self, before, after, count=100):
        return [self.write(f"{seed}.jsonl", record(make, count, seed=seed))
                for seed, make in enumerate((before, after))]

    def compare(self, before, after, *flags, count=100):
        """Every report is also checked for adding up."""
        report = pythia_json("compare", *self.paths(before, after, count), *flags)
        whole = report["comparison"]
        parts = sum(each["change_us"] for each in whole["differences"])
        self.assertAlmostEqual(whole["after"]["mean_us"] - whole["before"]["mean_us"],
                               whole["mix_us"] + parts, delta=0.1)
        self.assertAlmostEqual(whole["gap_us"], whole["mix_us"] + parts + whole["rest_us"],
                               delta=0.1)
        self.assert_call_tree_adds_up(whole)
        return report

    def assert_call_tree_adds_up(self, whole):
        tree, stacks = whole["call_tree"], []
        for call in tree:
            callers = [] if call["parent"] is None else stacks[call["parent"]]
            stacks.append([*callers, (call["service"], call["operation"])])
        for side in ("before_us", "after_us"):
            own = [0] * len(tree)
            for each in whole["differences"]:
                own[stacks.index(list(zip(each["stack_services"], each["stack"])))] += each[side]
            for index, call in enumerate(tree):
                beneath = sum(each[side] for each in tree if each["parent"] == index)
                self.assertAlmostEqual(call["own"][side], own[index], delta=0.1)
                self.assertAlmostEqual(call[side], own[index] + beneath, delta=0.1)

    def assert_near(self, figure, wanted):
        self.assertAlmostEqual(figure, wanted, delta=0.1 * wanted)


class Slowdowns(Comparison):
    def test_a_slower_call(self):
        report = self.compare(checkout, with_query(28))
        self.assertEqual(places(report), [("stock", "query")])
        finding = report["findings"][0]
        self.assertEqual(finding["kind"], "regression")
        self.assertEqual(finding["stack"][-3:], ["reserve", "load", "query"])
        for key, wanted in (("before_us", 8000), ("after_us", 28000), ("impact_us", 20000)):
            self.assert_near(finding[key], wanted)
        self.assertEqual(report["comparison"]["differences"][0]["stack"], finding["stack"])

    def test_the_gate(self):
        slower = self.paths(checkout, with_query(28))
        text = pythia("compare", *slower, "--fail-on-finding", status=3).stdout
        self.assertRegex(text, r"^1\. web GET /checkout requests spend .* more in stock's query")
        text = pythia("compare", *reversed(slower), "--fail-on-finding").stdout
        self.assertRegex(text, r"(?s)^No regression.*Faster\n.*stock's query")

    def test_a_file_against_itself(self):
        path = self.write("same.jsonl", record(checkout, 50))
        report = pythia_json("compare", path, path)
        self.assertEqual((report["verdict"], report["traces"]), ("healthy", 100))

    def test_a_sure_change_may_be_too_small_to_matter(self):
        for flags, verdict in (((), "healthy"), (("--min-change", "3%"), "found"),
                               (("--min-change", "1ms"), "found"),
                               (("--min-change", "3ms"), "healthy")):
            with self.subTest(flags):
                self.assertEqual(self.compare(checkout, with_query(10), *flags)["verdict"], verdict)

    def test_two_requests_in_a_hundred(self):
        report = self.compare(checkout, lambda moment: with_query(
            38 if moment.random() < 0.02 else 8)(moment), count=2500)
        self.assertEqual(places(report), [("stock", "query")])
        self.assertAlmostEqual(report["findings"][0]["hit_share"], 0.02, delta=0.006)
        self.assert_near(report["findings"][0]["hit_us"], 28000)

    def test_one_hiccup_is_no_regression(self):
        report = self.compare(checkout, lambda moment: with_query(
            38 if 200 <= moment.index < 220 else 8)(moment), count=500)
        self.assertEqual(report["verdict"], "healthy")

    def test_a_freak_request_does_not_enlarge_a_small_change(self):
        report = self.compare(checkout, lambda moment: with_query(
            5000 if moment.index == 7 else 9)(moment))
        self.assertEqual(report["verdict"], "healthy")

    def test_a_handful_of_requests_show_a_leap_unless_chance_would_often_part_them_so(self):
        for count, verdict in ((4, "inconclusive"), (10, "found")):
            before = self.write("before.jsonl", record(checkout, 1))
            after = self.write("after.jsonl", record(with_query(2000), count))
            self.assertEqual(pythia_json("compare", before, after)["verdict"], verdict)

    def test_the_service_that_slow_links_share(self):
        def through(link_ms):
            return lambda moment: page(moment, [rpc("cart", "total", 1, [
                rpc(name, "get", moment.about(2), link_ms=moment.about(link_ms))
                for name in ("price", "tax")])])

        report = self.compare(through(0.2), through(20))
        self.assertEqual([service for service, _ in places(report)], ["cart"])
        self.assert_near(report["findings"][0]["impact_us"], 40000)

    def test_a_service_that_is_a_little_slower_all_over(self):
        def steps(ms):
            return lambda moment: page(moment, [
                Call(f"step {name}", moment.about(ms)) for name in "abcdefghij"])

        [finding] = self.compare(steps(3), steps(4))["findings"]
        self.assertEqual((finding["extent"], finding["place_count"]), ("service", 10))

    def test_requests_that_are_a_little_slower_everywhere(self):
        def services(ms):
            return lambda moment: page(moment, [
                rpc(name, "get", moment.about(ms)) for name in "abcdefghij"])

        [finding] = self.compare(services(3), services(4))["findings"]
        self.assertEqual(finding["extent"], "everywhere")

    def test_a_side_branch_counts_once_requests_wait_for_it(self):
        def branches(ms):
            side = [Call("healthy", 10), Call("sick", ms)]
            return lambda moment: page(moment, parallel=True, children=[
                Call("main", moment.about(60)),
                Call("side", 1, [Call(each.name, moment.about(each.own_ms)) for each in side])])

        report = self.compare(branches(5), branches(30))
        self.assertEqual(report["verdict"], "healthy")
        self.assertEqual([each["operation"] for each in report["comparison"]["off_path"]], ["sick"])
        report = self.compare(branches(5), branches(90))
        self.assertEqual(places(report), [("web", "sick")])
        self.assert_near(report["findings"][0]["impact_us"], 41000)

    def test_accepted_time_is_left_alone(self):
        config = self.write("config.yaml", "ignore: [query]\n")
        report = pythia_json("compare", *self.paths(checkout, with_query(28)), "--config", config)
        self.assertEqual(report["verdict"], "healthy")
        self.assert_near(report["comparison"]["rest_us"], 20000)


def mixed(search_share, cheap_ms=5, failing_share=0):
    """Both types make the same call, which takes longer in a search."""
    def make(moment):
        is_search = moment.random() < search_share
        query = Call("query", moment.about(80 if is_search else cheap_ms))
        return page(moment, [query], "GET /search" if is_search else "GET /item",
                    failed=moment.random() < failing_share)
    return make


class LikeWithLike(Comparison):
    def test_a_change_of_mix_is_no_regression(self):
        report = self.compare(mixed(0.2), mixed(0.7))
        self.assertEqual(report["verdict"], "healthy")
        self.assertTrue(report["comparison"]["mix_changed"])
        self.assert_near(report["comparison"]["mix_us"], report["comparison"]["gap_us"])

    def test_a_new_type_is_mix(self):
        report = self.compare(mixed(0), mixed(0.3))
        self.assertEqual(report["verdict"], "healthy")
        self.assert_near(report["comparison"]["mix_us"], report["comparison"]["gap_us"])

    def test_a_lighter_mix_hides_no_regression(self):
        report = self.compare(mixed(0.7), mixed(0.2, cheap_ms=10))
        self.assertLess(report["comparison"]["gap_us"], 0)
        self.assertEqual([each["group"] for each in report["findings"]], ["web GET /item"])

    def test_sampling_is_not_a_change_of_mix(self):
        def sampled(moment):
            request = mixed(0.8)(moment)
            request.trace_state = "" if request.name == "GET /search" else "ot=th:c"
            return request

        groups = self.compare(mixed(0.5), sampled, count=300)["comparison"]["groups"]
        self.assertAlmostEqual(groups[0]["share"]["after"], 0.5, delta=0.08)

    def test_more_failures_are_reported(self):
        paths = self.paths(mixed(0), mixed(0, failing_share=0.3))
        self.assertTrue(pythia_json("compare", *paths)["comparison"]["fails_more"])
        self.assertIn("More requests fail", pythia("compare", *paths).stdout)

    def test_sides_with_nothing_in_common(self):
        report = self.compare(mixed(0), mixed(1))
        self.assertEqual(report["verdict"], "inconclusive")
        self.assertIn("too few requests are alike", report["warnings"][0])


class Structure(Comparison):
    def check(self, fast, slow, kind, opposite, cost_us):
        report = self.compare(fast, slow)
        [finding] = report["findings"]
        self.assertEqual(report["comparison"]["structure"], [finding["structure"]])
        self.assertEqual(finding["structure"]["kind"], kind)
        self.assertIn(finding["structure"]["summary"], finding["summary"])
        self.assert_near(finding["impact_us"], cost_us)

        report = self.compare(slow, fast)
        [change] = report["comparison"]["structure"]
        self.assertEqual((report["verdict"], change["kind"]), ("healthy", opposite))
        self.assert_near(-change["change_us"], cost_us)
        return finding["structure"]

    def test_a_new_call(self):
        self.check(lambda moment: page(moment, []), lambda moment: page(moment, lookups(moment, 1)),
                   "new", "missing", 5200)

    def test_a_repeated_call(self):
        change = self.check(lambda moment: page(moment, lookups(moment, 1)),
                            lambda moment: page(moment, lookups(moment, 9)),
                            "repeated", "fewer", 41600)
        self.assertEqual([round(calls) for calls in change["calls"].values()], [1, 9])

    def test_serialised_calls(self):
        self.check(lambda moment: page(moment, lookups(moment, 4), parallel=True),
                   lambda moment: page(moment, lookups(moment, 4)),
                   "serialised", "parallelised", 15200)

    def test_a_new_call_in_a_few_requests(self):
        def rarely(moment):
            return page(moment, [Call("refresh", 30)] * (moment.random() < 0.02))

        [finding] = self.compare(lambda moment: page(moment, []), rarely, count=1500)["findings"]
        self.assertEqual((finding["operation"], finding["structure"]["kind"]), ("refresh", "new"))

    def test_spans_that_come_and_go_with_the_instrumentation(self):
        def bare(moment):
            return page(moment, [], own_ms=30)

        def detailed(moment):
            return page(moment, [Call("render", moment.about(20))])

        for pair in ((bare, detailed), (detailed, bare)):
            self.assertEqual(self.compare(*pair)["verdict"], "healthy")


if __name__ == "__main__":
    harness.main()
