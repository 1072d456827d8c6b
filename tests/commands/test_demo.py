"""The OpenStack example, as `make demo` runs it."""

import harness
from harness import BUILD, ROOT, pythia_json
from live import LiveCase

OPENSTACK = BUILD / "examples" / "openstack" / "openstack"
WAIT = "wait for build semaphore"


class Demo(LiveCase):
    def test_it_names_the_semaphore_and_its_queue_length(self):
        saved = self.scratch / "saved.jsonl"
        self.start("--save", saved, "--", OPENSTACK)
        self.wait_for(f"{WAIT}.* that is the finding")
        report = self.interrupt()

        finding = report["findings"][0]
        self.assertEqual((finding["service"], finding["operation"]), ("nova-compute", WAIT))
        self.assertIn("queue_length", [variable["name"] for variable in finding["variables"]])
        source = (ROOT / finding["file"]).read_text().splitlines()
        self.assertIn(WAIT, source[finding["line"] - 1])
        largest = max(finding["bins"], key=lambda each: each["count"])
        self.assertLess(largest["cov"], finding["latency"]["cov"])
        self.assertGreaterEqual(report["instrumentation"]["available"], 150)

        # Points that were on for some requests only do not make those unusual.
        suspects = {flow["operation"] for flow in pythia_json("anomalies", saved)["flows"]}
        searched = {point["name"] for step in report["instrumentation"]["lineage"]
                    for point in step["enabled"]}
        self.assertIn(WAIT, searched)
        self.assertEqual(suspects & searched, set())

    def test_with_the_limit_raised_the_semaphore_is_not_blamed(self):
        report = pythia_json("run", "--", OPENSTACK, "--seconds=8", "--max-concurrent-builds=999")
        self.assertGreater(report["traces"], 200)
        self.assertNotIn(WAIT, [finding["operation"] for finding in report["findings"]])


if __name__ == "__main__":
    harness.main()
