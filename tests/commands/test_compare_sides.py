"""How `pythia compare` divides one input into sides, and what it says when it cannot."""

import harness
from harness import pythia, pythia_json
from workloads import EPOCH_NS, Call, cache_misses, checkout, record, rpc


def deploy(versions, slow):
    """The stock service's versions take turns. The front end has one, with the same name as one
    of them. A fifth of the requests do not reach the stock service."""
    def make(moment):
        version = versions[moment.index % len(versions)]
        stock = rpc("stock", "reserve", moment.about(30 if version == slow else 10),
                    attributes={"service.version": version})
        return Call("GET /checkout", moment.about(5), [stock] * (moment.index % 5 > 0), "web",
                    {"service.version": versions[0]})
    return make


def first_place(report):
    return report["findings"][0]["service"], report["findings"][0]["operation"]


def side_names(report):
    return tuple(report["comparison"][side]["name"] for side in ("before", "after"))


class Sides(harness.TestCase):
    def compare(self, make, *flags, count=200):
        return pythia_json("compare", self.write("in.jsonl", record(make, count)), *flags)

    def test_by_the_version_that_varies(self):
        report = self.compare(deploy(["1.10.0", "1.9.3"], "1.10.0"), "--by", "service.version")
        self.assertEqual(side_names(report), ("1.9.3", "1.10.0"))
        self.assertEqual(first_place(report), ("stock", "reserve"))
        self.assertIn("with service.version=1.10.0", report["findings"][0]["summary"])
        self.assertEqual(report["comparison"]["left_out"], 40)
        self.assertIn("40 pass neither", report["warnings"][0])

    def test_the_order_of_values(self):
        for older, newer, first_seen in (("2.0-rc1", "2.0", "2.0"), ("v9", "v10", "v10"),
                                         ("9fc3", "1ab0", "9fc3"), ("false", "true", "true")):
            with self.subTest(older):
                versions = [newer, older] if first_seen == older else [older, newer]
                report = self.compare(deploy(versions, ""), "--by", "service.version", count=10)
                self.assertEqual(side_names(report), (older, newer))

    def test_more_than_two_values(self):
        make = deploy(["a", "b", "c", "a", "b", "a", "b"], "c")
        report = self.compare(make, "--by", "service.version")
        self.assertEqual((report["verdict"], sorted(side_names(report))), ("healthy", ["a", "b"]))
        self.assertIn("has 3 values in stock", report["warnings"][0])
        report = self.compare(make, "--by", "service.version=b,c")
        self.assertEqual(first_place(report), ("stock", "reserve"))

    def test_at_a_time(self):
        def make(moment):
            return checkout(moment, Call("query", moment.about(30 if moment.now_ms > 9000 else 8)))

        report = self.compare(make, "--at", EPOCH_NS + 9 * 10**9)
        self.assertEqual(first_place(report), ("stock", "query"))

    def test_split_on_duration_gives_shares_and_no_p_value(self):
        for condition in ("duration>50ms", "duration<50ms"):
            with self.subTest(condition):
                [finding] = self.compare(cache_misses, "--split", condition)["findings"]
                self.assertRegex(finding["summary"], "^Slow .* more in stock's query")
                self.assertGreater(finding["share"], 0.95)
                self.assertIsNone(finding["p_value"])

    def test_split_on_an_attribute(self):
        report = self.compare(cache_misses, "--split", "cached=false")
        self.assertEqual(first_place(report), ("stock", "query"))
        self.assertLess(report["findings"][0]["p_value"], 1e-9)
        self.assertEqual(self.compare(cache_misses, "--split", "cached=true")["verdict"], "healthy")

    def test_clusters(self):
        self.assertEqual(first_place(self.compare(cache_misses, "--auto-split")),
                         ("stock", "query"))
        self.assertEqual(self.compare(checkout, "--auto-split")["verdict"], "healthy")

    def test_an_empty_side_says_what_was_seen(self):
        for flags, message in (
            (("--at", "2020-01-01"), "no request began before .* from 2024-03-15T10:00"),
            (("--split", "duration>1m"), "no request meets duration>1m: they took from .* ms to"),
            (("--split", "shard>7"), "no request meets shard>7: its values are .*3 in stock"),
            (("--by", "host.name"), "no service has two values.* web in web, auth in auth"),
            (("--by", "shard=1,9"), "a side has no requests: the values of shard are"),
            (("--at", "2025-01-01", "--where", "shard=9"), "no requests to compare"),
        ):
            with self.subTest(flags):
                report = self.compare(cache_misses, *flags, count=30)
                self.assertEqual(report["verdict"], "inconclusive")
                self.assertRegex(report["warnings"][-1], message)

    def test_too_few_requests(self):
        path = self.write("few.jsonl", record(checkout, 8))
        done = pythia("compare", path, path, "--fail-on-finding", status=4)
        self.assertIn("each side needs 20", done.stderr)
        self.assertIn("The mean differs by", done.stdout)

    def test_an_unknown_attribute(self):
        path = self.write("in.jsonl", record(cache_misses, 5))
        for flags in (("--by", "cache"), ("--split", "cache=true")):
            self.assertRegex(pythia("compare", path, *flags, status=1).stderr,
                             "has the attribute cache; they have .*cached")

    def test_wrong_usage(self):
        for arguments, message in (
            (["a"], "needs two inputs"), (["a", "b", "c"], "needs two inputs"),
            (["-", "-"], "only one side"),
            (["a", "--auto-split", "--by", "x"], "choose one of"),
            (["a", "b", "--cluster-on", "x"], "goes with --auto-split"),
            (["a", "--by", "x=1"], "with two values"), (["a", "--by", "x=1,1"], "with two values"),
            (["a", "b", "--min-change", "5"], "a percentage or a time"),
            (["a", "b", "--min-change=-5%"], "a percentage or a time"),
        ):
            with self.subTest(arguments):
                self.assertIn(message, pythia("compare", *arguments, status=2).stderr)

    def test_names_cannot_steer_the_terminal(self):
        def make(moment):
            is_new = moment.index % 2
            children = [Call("a\x1b[2J", moment.about(30))] * is_new
            return Call("GET /\x1b[2J", moment.about(5), children, "web\x1b",
                        {"k": "new\x1b[2J" if is_new else "old\x1b[2J"})

        text = pythia("compare", self.write("in.jsonl", record(make, 80)), "--by", "k").stdout
        self.assertIn("The calls differ", text)
        self.assertNotIn("\x1b", text)


class Recordings(harness.TestCase):
    """Of `run --save`, whose probes and kernel spans are there only part of the time."""

    def recording(self, seed, children, own_ms):
        def make(moment):
            return Call("GET /", moment.about(own_ms), children(moment), "web")

        return self.write(f"{seed}.jsonl", record(make, 60, seed=seed))

    def test_searched_spans_are_no_new_calls(self):
        probed = self.recording(2, lambda moment: [
            Call("parse", moment.about(20), attributes={"pythia.searched": True})], 10)
        report = pythia_json("compare", self.recording(1, lambda moment: [], 30), probed)
        self.assertEqual((report["verdict"], report["comparison"]["structure"]), ("healthy", []))

    def test_the_wait_that_was_added(self):
        def states(**times_ms):
            return lambda moment: [Call(wait, moment.about(ms), attributes={"pythia.wait": wait})
                                   for wait, ms in times_ms.items()]

        report = pythia_json("compare", self.recording(1, states(cpu=30), 0),
                             self.recording(2, states(cpu=30, disk=20), 0))
        self.assertEqual([each["wait"] for each in report["findings"]], ["disk"])
        self.assertEqual(report["comparison"]["structure"], [])


if __name__ == "__main__":
    harness.main()
