"""Every span file of the public corpus reads with its known counts, and no other file does."""

import json

import harness
from harness import CORPUS, pythia, pythia_json

WITHOUT_SPANS = {"ctf", "eventlog-csv", "request-table-csv"}


class Counts(harness.TestCase):
    def entries(self, with_spans):
        entries = [entry for entry in json.loads((CORPUS / "counts.json").read_text())
                   if (entry["format"] not in WITHOUT_SPANS) == with_spans]
        self.assertTrue(entries)
        return entries

    def test_span_files(self):
        for entry in self.entries(with_spans=True):
            with self.subTest(entry["path"]):
                report = pythia_json("analyze", CORPUS / entry["path"])
                self.assertEqual((report["traces"], report["spans"]),
                                 (entry["traces"], entry["spans"]))
                self.assertNotIn(entry["path"], " ".join(report["warnings"]), "part was skipped")

    def test_other_files_are_refused(self):
        for entry in self.entries(with_spans=False):
            if entry["format"] in ("ctf", "eventlog-csv"):  # they have tests of their own
                continue
            with self.subTest(entry["path"]):
                done = pythia("analyze", CORPUS / entry["path"], status=1)
                self.assertRegex(done.stderr, "not a trace file|not a span table")


if __name__ == "__main__":
    harness.main(needs_corpus=True)
