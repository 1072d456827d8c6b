"""The clocks of an event log are corrected from the log alone."""

import dataclasses
import io
import random
import sys
from collections import defaultdict

import harness
from event_files import calls, names, row, table, timeline
from harness import pythia, pythia_json

sys.path.insert(0, str(harness.ROOT / "bench"))
import forked_workers  # noqa: E402
from event_logs import Case, Change, Shape, generate  # noqa: E402
from forked_workers import Fork  # noqa: E402

OFFSETS_US = {"client": 3e9, "store": -40_000, "audit": 25_000}


class Clocks(harness.TestCase):
    def assert_agree(self, path, offsets_us, within_us):
        left = dict(offsets_us)
        for offset in pythia_json("analyze", path)["clock_offsets"]:
            left[offset["callee"]] += offset["offset_us"]
        self.assertLess(max(left.values()) - min(left.values()), within_us, left)

    def generated(self, case):
        text = io.StringIO()
        truth = (forked_workers.generate if isinstance(case, Fork) else generate)(case, text)
        return self.write("log", text.getvalue()), truth

    def test_round_trips_and_a_one_way_message(self):
        path = self.write("log", table(calls(300, OFFSETS_US)))
        self.assert_agree(path, {"server": 0, **OFFSETS_US}, 100)
        self.assertEqual(pythia_json("analyze", "--no-skew-correction", path)["shifted_spans"], 0)

    def test_a_callee_that_is_called_in_a_loop(self):
        rng, rows = random.Random(1), []
        for request in range(400):
            steps = [("client", "begin", 0), ("client", "send", 1000)]
            for _ in range(rng.randint(1, 4)):
                steps += [("server", "in", rng.uniform(300, 500)),
                          ("server", "out", rng.uniform(3000, 9000)),
                          ("client", "got", rng.uniform(300, 500)),
                          ("client", "send", rng.uniform(1000, 2000))]
            time_us = 50_000 * request
            for task, event, step_us in steps[:-1]:
                time_us += step_us
                rows.append(row(f"r{request}", time_us + 100_000 * (task == "server"), task, event,
                                machine=task))
        self.assert_agree(self.write("log", table(rows)), {"client": 0, "server": 100_000}, 100)

    def test_workers_that_share_a_lock_and_reply_into_a_join(self):
        forks = {"either way": Fork(2, 600, 4, work_us=(20, 5000, 2000), spread=0.5),
                 "all ahead": Fork(1, 600, skew_ms=(10, 50)),
                 "all behind": Fork(3, 600, skew_ms=(-50, -10)),
                 "lags without tails": Fork(4, 600, skew_ms=(10, 50), has_tails=False)}
        for name, fork in forks.items():
            with self.subTest(name):
                slower = dataclasses.replace(fork, extra_hold_us=5000)
                real_us = forked_workers.generate(slower, io.StringIO()).mean_us
                path, truth = self.generated(fork)
                self.assert_agree(path, truth.offsets_us, 150)
                model = pythia_json("model", path, "--what-if", "worker1:lock->unlock=+5ms")
                self.assertCountEqual(map(tuple, model["mutual_exclusion"]), truth.mutual_exclusion)
                self.assertAlmostEqual(model["what_if"]["mean_us"] / real_us, 1, delta=0.05)

    def test_regular_work_is_not_taken_for_a_message(self):
        for work_us in (3000, 5000, 2000), (20, 5000, 2000), (20, 5000, 20):
            with self.subTest(work_us):
                path, _ = self.generated(Fork(2, 600, 4, (0, 0), work_us, 0.02, has_tails=False))
                self.assertEqual(pythia_json("analyze", path)["shifted_spans"], 0)

    def test_a_lock_in_whole_milliseconds(self):
        path, truth = self.generated(Case(5, 1000, resolution_us=1000, order="shuffled"))
        self.assert_agree(path, truth.offsets_us, 1500)

    def test_two_receivers_of_one_message_are_no_pool_of_workers(self):
        case, change = Case(seed=2016), "merge7:start->opened=8x"
        slower = dataclasses.replace(case, change=Change.parse(change))
        model = pythia_json("model", self.generated(case)[0], "--what-if", change)
        real_us = generate(slower, io.StringIO()).mean_us
        self.assertAlmostEqual(model["what_if"]["mean_us"] / real_us, 1, delta=0.05)

    def test_the_model_shows_its_correction(self):
        path = self.write("log", table(calls(300, OFFSETS_US)))
        offsets = pythia_json("model", path)["clock_offsets"]
        self.assertEqual(len(offsets), 3)
        self.assertEqual(offsets, pythia_json("analyze", path)["clock_offsets"])
        self.assertIn("Clock skew was corrected", pythia("model", path).stdout)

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
