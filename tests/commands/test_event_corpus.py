"""Real application logs are read without flags."""

import json

import harness
from event_files import names
from harness import CORPUS, pythia_json


class Logs(harness.TestCase):
    def test_counts(self):
        entries = [entry for entry in json.loads((CORPUS / "counts.json").read_text())
                   if entry["format"] == "eventlog-csv"]
        self.assertTrue(entries)
        for entry in entries:
            with self.subTest(entry["path"]):
                report = pythia_json("analyze", CORPUS / entry["path"])
                segments = names(CORPUS / entry["path"])
                self.assertEqual(report["traces"], entry["traces"])
                self.assertNotIn(entry["path"], " ".join(report["warnings"]), "part was skipped")
                self.assertLess(len(segments), segments.total() / 2, "messages are not templated")

    def test_clocks_of_one_cluster_are_left_alone(self):
        folder = CORPUS / "eventlog-csv" / "nezha"
        for path in folder, *folder.glob("*.zst"):
            self.assertEqual(pythia_json("analyze", path)["clock_offsets"], [], path)


if __name__ == "__main__":
    harness.main(needs_corpus=True)
