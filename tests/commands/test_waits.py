"""Planted causes in an uninstrumented server, and the paper's Ceph case."""

import dataclasses
import sys

import ebpf
import harness
from harness import BUILD, ROOT, pythia_json
from live import LiveCase

sys.path.insert(0, str(ROOT / "bench"))
import scenarios  # noqa: E402

# Far beyond what a busy machine adds. The budget would only make the tests longer.
BLATANT = {"share": 0.2, "size_ms": 40, "requests_per_s": 60}
UNLIMITED = "--budget", "none"


@ebpf.needed
class Waits(LiveCase):
    def diagnose(self, cause, *flags):
        plan = dataclasses.replace(scenarios.draw(cause, 1), **BLATANT)
        try:
            stage = self.enterContext(scenarios.staged(BUILD, plan))
        except scenarios.Unavailable as reason:
            self.skipTest(str(reason))
        self.attach(stage.pid, *UNLIMITED, *flags)
        self.wait_for(rf"\({stage.truth.wait}\).* that is the finding")
        report = self.interrupt()
        self.assertEqual(stage.truth.errors_in(report), [], self.log)
        return report

    def assert_cause(self, report, layer, cause):
        finding = report["findings"][0]
        self.assertEqual((finding["layer"], finding["cause"]), (layer, cause))

    def test_a_lock_s_holder_and_its_request_are_named(self):
        self.assert_cause(self.diagnose("request_lock"), "local", "code")

    def test_a_hog_is_named(self):
        self.assert_cause(self.diagnose("hog"), "system", "neighbour")

    def test_a_quota_is_told_from_a_hog(self):
        self.assert_cause(self.diagnose("quota"), "system", "cpu_limit")

    def test_a_slow_peer_is_blamed_on_the_function_that_waits_for_it(self):
        self.assert_cause(self.diagnose("network"), "system", "network")

    def test_cross_layer_knows_the_wait_before_any_function(self):
        saved = self.scratch / "saved.jsonl"
        report = self.diagnose("lock", "--strategy", "cross-layer", "--save", saved)
        first = report["instrumentation"]["lineage"][0]
        self.assertEqual(first["action"], "layer")
        self.assertEqual({point["kind"] for point in first["enabled"]}, {"kernel"})
        self.assertIn("(lock)", first["outcome"])
        self.assertNotIn("kernel", {point["kind"] for point in report["instrumentation"]["points"]})

        again = pythia_json("analyze", saved)["findings"][0]
        self.assertEqual((again["wait"], again["blocked_by"]["name"]), ("lock", "session-reaper"))

    def test_ceph_s_misses_make_many_small_scattered_reads(self):
        try:
            scenarios.surroundings.require_disk(BUILD)
        except scenarios.Unavailable as reason:
            self.skipTest(str(reason))
        self.start(*UNLIMITED, "--", BUILD / "examples" / "ceph" / "ceph", "--folder", BUILD)
        self.wait_for(r"\(disk\).* cache_hit .* that is the finding")
        [finding] = [each for each in self.interrupt()["findings"] if each["wait"] == "disk"]

        self.assertEqual(finding["variables"][0]["name"], "cache_hit")
        self.assertEqual({each["values"] for each in finding["bins"]}, {"true", "false"})
        self.assertIn("many small scattered disk reads", finding["summary"])
        self.assertAlmostEqual(finding["disk"]["reads"], 64, delta=1)
        self.assertEqual(finding["disk"]["bytes_each"], 4096)


if __name__ == "__main__":
    harness.main()
