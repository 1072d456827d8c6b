"""`pythia compare` names the faults in recordings of real systems."""

import json

import harness
from harness import CORPUS, pythia_json

HOTROD = CORPUS / "jaeger" / "hotrod"
NEZHA = CORPUS / "span-csv" / "nezha"


def compare_hotrod(*names):
    return pythia_json("compare", *(HOTROD / f"{name}.json.zst" for name in names))


class Corpus(harness.TestCase):
    def test_hotrod_s_slow_query(self):
        [finding] = compare_hotrod("healthy", "slow-query")["findings"]
        self.assertEqual((finding["service"], finding["operation"]), ("mysql", "SQL SELECT"))
        self.assertAlmostEqual(finding["impact_us"], 100_000, delta=10_000)

    def test_hotrod_s_healthy_runs(self):
        for names in (("healthy", "healthy-2"), ("healthy-2", "healthy")):
            self.assertEqual(compare_hotrod(*names)["verdict"], "healthy")

    def test_nezha_s_latency_faults(self):
        missed = []
        for case in json.loads((NEZHA / "expected.json").read_text())["cases"]:
            if not case["latency_fault"]:
                continue
            path = NEZHA / case["file"]
            sides = ([path, "--at", case["inject_time_utc"]] if case["normal_window"]
                     else [NEZHA / case["baseline_file"], path])
            first = pythia_json("compare", *sides)["findings"][:1]
            if [each["service"] for each in first] != [case["faulty_service"]]:
                missed.append(case["file"])
        self.assertLessEqual(len(missed), 2, missed)


if __name__ == "__main__":
    harness.main(needs_corpus=True)
