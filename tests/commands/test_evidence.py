"""The evidence on a group agrees with the report, and is not misled by sampling or by switches."""

from urllib.parse import urlencode

import harness
import serving
import workloads
from waiting import eventually
from workloads import Call

PYTHIA = {"key": "telemetry.sdk.name", "value": {"stringValue": "pythia"}}


def locked(moment, is_recorded):
    """One in five waits. Where the lock's point is off, its caller has the time."""
    wait_ms = moment.about(80 if moment.index % 5 == 0 else 2)
    children = [Call("lock", wait_ms)] if is_recorded else []
    return Call("GET /", moment.about(10) + (0 if is_recorded else wait_ms), children, "web")


class EvidenceTest(serving.ServerCase):
    def load(self, make_request, count, by_pythia=False):
        document = workloads.as_one_document(workloads.record(make_request, count))
        for group in document["resourceSpans"]:
            group["resource"]["attributes"] += [PYTHIA] if by_pythia else []
        self.server = self.serve()
        self.server.send(document)
        return eventually(lambda: self.server.api("/report"), lambda r: r["traces"] == count)

    def evidence(self, status=200, **parameters):
        return self.server.api("/evidence?" + urlencode(parameters), status=status)

    def evidence_for(self, finding):
        return self.evidence(group=finding["group"], finding=finding["id"])

    def test_its_figures_are_those_of_the_report(self):
        report = self.load(lambda m: workloads.cache_misses(m, failed=m.index < 3), 300)
        finding = report["findings"][0]
        evidence = self.evidence_for(finding)
        for figure in ("count", "mean_us", "p99_us", "cov"):
            self.assertEqual(evidence[figure], finding["latency"][figure])
        places = [step["operation"] for step in evidence["path"]]
        self.assertEqual([name for name in places if name in ("render", "query", "verify")],
                         ["verify", "query", "render"])
        blamed, = (step for step in evidence["path"] if step["is_finding"])
        self.assertEqual(blamed["operation"], "query")
        self.assertAlmostEqual(blamed["variance_share"], finding["share"])

        cached, shard = evidence["variables"]
        self.assertEqual(shard["name"], "shard")
        self.assertEqual(cached["correlation"], finding["variables"][0]["correlation"])
        self.assertEqual([(each["values"], sum(each["counts"])) for each in cached["bins"]],
                         [(each["values"], each["count"]) for each in finding["bins"]])

        self.assertEqual(self.evidence(group=finding["group"] + " (failed)")["count"], 3)
        self.assertEqual(self.evidence(group="no such group")["count"], 0)
        self.assertIn("give a group", self.evidence(400)["error"])
        self.assertIn("finding=x", self.evidence(400, group="a", finding="x")["error"])

    def test_a_finding_on_links_marks_all_that_make_up_its_share(self):
        def request(moment):
            link_ms = moment.about(30 if moment.index % 5 == 0 else 1)
            calls = [workloads.rpc("db", name, moment.about(3), link_ms=link_ms) for name in "ab"]
            calls[1].name = "call db again"
            return Call("GET /", moment.about(5), calls, "web")

        finding = self.load(request, 200)["findings"][0]
        blamed = [step["variance_share"] for step in self.evidence_for(finding)["path"]
                  if step["is_finding"]]
        self.assertEqual(len(blamed), 2)
        self.assertAlmostEqual(sum(blamed), finding["share"], delta=0.01)

    def test_the_sample_is_bounded_and_keeps_the_tail_and_the_weights(self):
        def request(moment):
            if moment.index % 100 == 0:
                return Call("GET /", moment.about(500), service="web")
            return Call("GET /", moment.about(5), service="web", trace_state="ot=th:c")  # 1 in 4

        self.load(request, 2500)
        evidence = self.evidence(group="web GET /")
        sample = evidence["sample"]
        self.assertLessEqual(len(sample["weights"]), 1500)
        self.assertEqual(sum(us > 100_000 for us in sample["latencies_us"]), 25)
        self.assertEqual(sum(evidence["histogram"]["counts"]), 25 + 4 * 2475)
        self.assertAlmostEqual(sum(sample["weights"]), 25 + 4 * 2475, delta=0.1)

    def test_requests_whose_point_was_off_are_left_out_of_the_path(self):
        report = self.load(lambda m: locked(m, m.index >= 100), 400, by_pythia=True)
        finding, = (each for each in report["findings"] if each["operation"] == "lock")
        evidence = self.evidence_for(finding)
        self.assertEqual((evidence["count"], evidence["examined"]["unrecorded"]), (400, 100))
        shares = {step["operation"]: step["variance_share"] for step in evidence["path"]}
        self.assertGreater(shares["lock"], 0.98)

    def test_requests_that_had_no_need_of_a_call_stay(self):
        def request(moment):
            misses = [Call("fetch", moment.about(80))] if moment.index % 5 == 0 else []
            return Call("GET /", moment.about(10), misses, "web")

        evidence = self.evidence_for(self.load(request, 300, by_pythia=True)["findings"][0])
        self.assertEqual(evidence["examined"]["unrecorded"], 0)
        fetch, = (step for step in evidence["path"] if step["operation"] == "fetch")
        self.assertAlmostEqual(fetch["calls"], 0.2)


if __name__ == "__main__":
    harness.main()
