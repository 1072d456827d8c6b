"""`pythia compare --auto-split`, on requests with planted kinds."""

import random

import harness
from call_trees import Call, span_table
from harness import pythia, pythia_json

COUNT = 600


def ordinary(rng):
    def call(name, median_us, **options):
        return Call(name, median_us * rng.lognormvariate(0, 0.1), **options)

    fan_out = call("fan_out", 1000, calls=[call("near", 2000), call("far", 30000)],
                   is_parallel=True)
    return call("GET /cart", 2000,
                calls=[call("query", 10000, service="db"), fan_out, call("render", 5000)])


def numbers(cluster):
    return sorted(int(trace, 16) - 1 for trace in cluster["trace_ids"])


def every(period, first=0):
    return list(range(first, COUNT, period))


class Clusters(harness.TestCase):
    def table(self, plant):
        """`plant` changes a request, given its number."""
        self.rng = random.Random(0)
        requests = [ordinary(self.rng) for _ in range(COUNT)]
        for number, request in enumerate(requests):
            plant(request, number)
        return self.write("spans.csv", span_table(requests))

    def clusters(self, plant, *metrics):
        flags = [word for metric in metrics for word in ("--cluster-on", metric)]
        report = pythia_json("compare", self.table(plant), "--auto-split", *flags)
        return report["comparison"]["clusters"]

    @staticmethod
    def two_causes(request, number):
        request.calls[0].own_us += 20000 * (number % 10 == 0)
        request.calls[2].own_us += 20000 * (number % 20 == 1)

    def test_two_causes_of_the_same_latency_are_two_clusters(self):
        baseline, *slow = self.clusters(self.two_causes)
        self.assertEqual((baseline["baseline"], baseline["slow"], baseline["count"]),
                         (True, False, 510))
        self.assertTrue(all(cluster["slow"] for cluster in slow))
        self.assertEqual({trait["operation"]: numbers(cluster)
                          for cluster in slow for trait in cluster["traits"]},
                         {"query": every(10), "render": every(20, 1)})
        text = pythia("compare", self.table(self.two_causes), "--auto-split").stdout
        self.assertRegex(text, r"60 .* slow +db's query: \S+ ms, against \S+ ms\n")

    def test_a_mode_that_delays_nothing_is_no_cluster(self):
        def plant(request, number):
            request.calls[1].calls[0].own_us += 15000 * (number % 2)

        self.assertEqual([cluster["count"] for cluster in self.clusters(plant)], [COUNT])
        self.assertIn("Healthy", pythia("compare", self.table(plant), "--auto-split").stdout)
        asked = self.clusters(plant, "web:near")
        self.assertCountEqual(map(numbers, asked), [every(2), every(2, 1)])
        self.assertFalse(any(cluster["slow"] for cluster in asked))
        text = pythia("compare", self.table(plant), "--auto-split", "--cluster-on", "web:near")
        self.assertIn("2 clusters in web GET /cart", text.stdout)

    def test_a_wide_spread_without_modes_is_cut_by_latency(self):
        def plant(request, number):
            request.calls[0].own_us += int(self.rng.gammavariate(2, 40000))

        report = pythia_json("compare", self.table(plant), "--auto-split")
        self.assertEqual([(each["slow"], each["cut"]) for each in report["comparison"]["clusters"]],
                         [(False, False), (True, True)])
        self.assertEqual(report["findings"][0]["operation"], "query")

    def test_request_types_are_clustered_apart(self):
        def plant(request, number):
            if number % 3 == 0:
                request.name = "GET /report"
                request.own_us += 500000

        self.assertEqual([(cluster["group"], cluster["slow"]) for cluster in self.clusters(plant)],
                         [("web GET /cart", False), ("web GET /report", False)])

    def test_most_requests_may_be_slow(self):
        def plant(request, number):
            request.calls[0].own_us += 40000 * (number % 10 != 0)

        self.assertEqual([(cluster["count"], cluster["slow"]) for cluster in self.clusters(plant)],
                         [(60, False), (540, True)])

    def test_a_few_quick_requests_do_not_make_the_usual_ones_slow(self):
        def plant(request, number):
            request.calls[0].own_us += 40000 * (number % 10 == 0)
            if number % 20 == 1:
                request.calls = []

        self.assertEqual([(cluster["count"], cluster["slow"]) for cluster in self.clusters(plant)],
                         [(510, False), (30, False), (60, True)])

    def test_a_kernel_metric_shows_what_times_do_not(self):
        def plant(request, number):
            faults = self.rng.randrange(10) + 5000 * (number % 4 == 0)
            request.own_us = self.rng.uniform(0, 40000) + 4 * faults
            for call in (request, request.calls[2]):
                call.attributes["kernel.page_faults"] = faults

        for metrics in ([], ["duration", "kernel.page_faults"]):
            _, slow = self.clusters(plant, *metrics)
            self.assertEqual((slow["slow"], numbers(slow)), (True, every(4)))
            trait, = (each for each in slow["traits"] if each["metric"] == "kernel.page_faults")
            self.assertAlmostEqual(trait["median"], 5005, delta=5)

    def test_the_spans_of_a_search_make_no_cluster(self):
        def plant(request, number):
            render = request.calls[2]
            render.own_us += 40000 * (number % 5 == 0)
            if number % 2:
                probed = Call("probed", render.own_us, attributes={"pythia.searched": True})
                render.calls, render.own_us = [probed], 0

        _, slow = self.clusters(plant)
        self.assertEqual(numbers(slow), every(5))
        self.assertEqual([trait["operation"] for trait in slow["traits"]], ["render"])

    def test_an_unknown_metric_is_named(self):
        done = pythia("compare", self.table(self.two_causes), "--auto-split",
                      "--cluster-on", "rows", status=1)
        self.assertIn("'rows': no request has such a number", done.stderr)


if __name__ == "__main__":
    harness.main()
