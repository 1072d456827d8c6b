"""Planted causes in an uninstrumented server, and the paper's Ceph case."""

import ebpf
import harness
import planted_causes
from harness import BUILD, pythia_json
from live import UNLIMITED, LiveCase
from planted_causes import favour, favour_cgroup, favouring

BLATANT = {"share": 0.2, "size_ms": 40, "requests_per_s": 60}
SERVER_PRIORITY, HOG_PRIORITY, PYTHIA_PRIORITY = 1, 2, 3
CEPH = BUILD / "examples" / "ceph" / "ceph"


@ebpf.needed
class Waits(LiveCase):
    def stage(self, cause):
        stage = planted_causes.stage(self, cause, **BLATANT)
        favour(stage.pid, SERVER_PRIORITY)
        return stage

    def diagnose(self, stage, *flags):
        self.start(stage.pid, *UNLIMITED, *flags, command="attach",
                   launcher=favouring(PYTHIA_PRIORITY))
        self.wait_for(rf"\({stage.truth.wait}\).* that is the finding")
        report = self.interrupt()
        self.assertEqual(stage.truth.errors_in(report), [], f"{self.log}\n{report['findings']}")
        return report

    def assert_cause(self, report, layer, cause):
        finding = report["findings"][0]
        self.assertEqual((finding["layer"], finding["cause"]), (layer, cause))

    def test_a_lock_s_holder_and_its_request_are_named(self):
        self.assert_cause(self.diagnose(self.stage("request_lock")), "local", "code")

    def test_a_hog_is_named(self):
        # Its bursts are short and many, as only their starts can strike within a request.
        stage = planted_causes.stage(self, "hog", share=0.25, size_ms=8, requests_per_s=130)
        favour(stage.truth.blocked_by["pid"], HOG_PRIORITY)
        favour(stage.pid, SERVER_PRIORITY)
        self.assert_cause(self.diagnose(stage), "system", "neighbour")

    def test_a_quota_is_told_from_a_hog(self):
        stage = planted_causes.stage(self, "quota", **BLATANT)
        favour_cgroup(stage.pid)
        self.assert_cause(self.diagnose(stage), "system", "cpu_limit")

    def test_a_slow_peer_is_blamed_on_the_function_that_waits_for_it(self):
        self.assert_cause(self.diagnose(self.stage("network")), "system", "network")

    def test_cross_layer_knows_the_wait_before_any_function(self):
        saved = self.scratch / "saved.jsonl"
        report = self.diagnose(self.stage("lock"), "--strategy", "cross-layer", "--save", saved)
        first = report["instrumentation"]["lineage"][0]
        self.assertEqual(first["action"], "layer")
        self.assertEqual({point["kind"] for point in first["enabled"]}, {"kernel"})
        self.assertIn("(lock)", first["outcome"])
        self.assertNotIn("kernel", {point["kind"] for point in report["instrumentation"]["points"]})

        again = pythia_json("analyze", saved)["findings"][0]
        self.assertEqual((again["wait"], again["blocked_by"]["name"]), ("lock", "session-reaper"))

    def test_ceph_s_misses_make_many_small_scattered_reads(self):
        planted_causes.require_disk(self)
        self.start(*UNLIMITED, "--", *favouring(SERVER_PRIORITY), CEPH, "--folder", BUILD)
        self.wait_for(r"\(disk\).* cache_hit .* that is the finding")
        [finding] = [each for each in self.interrupt()["findings"] if each["wait"] == "disk"]

        self.assertEqual(finding["variables"][0]["name"], "cache_hit")
        self.assertEqual({each["values"] for each in finding["bins"]}, {"true", "false"})
        self.assertIn("many small scattered disk reads", finding["summary"])
        self.assertAlmostEqual(finding["disk"]["reads"], 64, delta=1)
        self.assertEqual(finding["disk"]["bytes_each"], 4096)


if __name__ == "__main__":
    harness.main()
