"""The clocks of an event log are corrected from the log alone."""

import io
import sys
from collections import defaultdict

import harness
from event_files import calls, names, table, timeline
from harness import pythia_json

sys.path.insert(0, str(harness.ROOT / "bench"))
from event_logs import Case, Shape, generate  # noqa: E402

OFFSETS_US = {"client": 3e9, "store": -40_000, "audit": 25_000}


class Clocks(harness.TestCase):
    def assert_agree(self, path, offsets_us, within_us):
        left = dict(offsets_us)
        for offset in pythia_json("analyze", path)["clock_offsets"]:
            left[offset["callee"]] += offset["offset_us"]
        self.assertLess(max(left.values()) - min(left.values()), within_us, left)

    def generated(self, case):
        text = io.StringIO()
        truth = generate(case, text)
        return self.write("log", text.getvalue()), truth

    def test_round_trips_and_a_one_way_message(self):
        path = self.write("log", table(calls(300, OFFSETS_US)))
        self.assert_agree(path, {"server": 0, **OFFSETS_US}, 100)
        self.assertEqual(pythia_json("analyze", "--no-skew-correction", path)["shifted_spans"], 0)

    def test_clocks_that_agree_are_left_alone(self):
        path = self.write("calls", table(calls(300, {})))
        self.assertEqual(pythia_json("analyze", path)["shifted_spans"], 0)
        path, _ = self.generated(Case(seed=5, requests=300, skew_ms=0))
        self.assertEqual(pythia_json("analyze", path)["shifted_spans"], 0)

    def test_clients_that_are_seen_once(self):
        requests = defaultdict(dict)
        path = self.write("log", table(calls(200, {"store": 9000}, clients=True)))
        for trace, name, start, end in timeline(path):
            requests[trace][name] = start, end
        self.assertEqual(len(requests), 200)
        for request in requests.values():
            sent, received = request["client:send->receive"]
            self.assertTrue(0 < request["server:accept->ask"][0] - sent < 1000, request)
            self.assertTrue(0 < received - request["server:got->reply"][1] < 1000, request)

    def test_replicas_whose_routes_have_few_messages(self):
        path, truth = self.generated(Case(requests=600, shape=Shape(replicas=6)))
        self.assert_agree(path, truth.offsets_us, 1000)

    def test_drift_and_corrupt_times(self):
        path, truth = self.generated(Case(seed=3, requests=400, drift_ppm=100, gap_ms=500))
        self.assert_agree(path, {machine: offset + truth.drifts_ppm[machine] * truth.middle_s
                                 for machine, offset in truth.offsets_us.items()}, 1000)
        self.assertEqual(set(names(path)), set(truth.segments))


if __name__ == "__main__":
    harness.main()
