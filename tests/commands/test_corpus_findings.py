"""The faults that were switched on in recordings of Jaeger's HotROD are found, and no others."""

import harness
from harness import CORPUS, pythia_json

HOTROD = CORPUS / "jaeger" / "hotrod"


class HotRod(harness.TestCase):
    def test_the_database_s_mutex(self):
        for command in ("analyze", "replay"):
            with self.subTest(command):
                first = pythia_json(command, HOTROD / "db-mutex.json.zst")["findings"][0]
                self.assertEqual((first["service"], first["operation"]), ("mysql", "SQL SELECT"))
                self.assertEqual(first["variables"][0]["name"], "concurrency")

    def test_healthy_runs(self):
        for command in ("analyze", "replay"):
            for name in ("healthy", "healthy-2"):
                with self.subTest(command=command, name=name):
                    report = pythia_json(command, HOTROD / f"{name}.json.zst")
                    self.assertEqual(report["verdict"], "healthy")


if __name__ == "__main__":
    harness.main(needs_corpus=True)
