"""Critical paths of public traces, against those that CRISP and Jaeger UI found."""

import json
import subprocess
from collections import Counter
from decimal import Decimal

from harness import CORPUS, TestCase, main, pythia

NOT_SPANS = ("ctf", "eventlog-csv", "request-table-csv")


def paths_of(file, *flags):
    return json.loads(pythia("path", "--json", *flags, file).stdout, parse_float=Decimal)["paths"]


def exclusive_us(path):
    times = Counter()
    for segment in path["segments"]:
        times[f"[{segment['service']}] {segment['operation']}"] += segment["duration_us"]
    return times


def cases(folder):
    return json.loads((folder / "expected.json").read_text())["cases"]


class CorpusPaths(TestCase):
    def test_real_traces_match_where_both_references_agree(self):
        folder = CORPUS / "jaeger" / "traceweaver"
        for case in cases(folder):
            found = paths_of(folder / case["file"], "--no-skew-correction")
            by_id = {int(path["trace_id"], 16): exclusive_us(path) for path in found}
            lines = subprocess.check_output(["zstd", "-dc", folder / case["per_trace_file"]])
            firm = [each for each in map(json.loads, lines.splitlines()) if each["agree"]]
            self.assertEqual(len(firm), case["traces_where_both_agree"])
            for reference in firm:
                got = by_id[int(reference["trace_id"], 16)]
                self.assertEqual(got, +Counter(reference["crisp"]), reference["trace_id"])

    def test_the_tools_own_cases_match(self):
        for source in ("crisp", "jaeger-ui-critical-path"):
            folder = CORPUS / "jaeger" / source
            for case in cases(folder):
                if not case.get("jaeger_ui_agrees", True):
                    continue
                with self.subTest(source=source, file=case["file"]):
                    (path,) = paths_of(folder / case["file"], "--no-skew-correction")
                    self.assertEqual(exclusive_us(path), +Counter(case["exclusive_us"]))

    def test_segments_add_up_to_the_root(self):
        folders = [each for each in CORPUS.glob("*/*") if each.parent.name not in NOT_SPANS]
        files = [
            file
            for folder in folders
            for file in sorted(folder.iterdir())[:12]
            if not file.name.startswith(("expected", "LICENSE"))
        ]
        self.assertGreater(len(files), 50)
        for file in files:
            for flags in ([], ["--no-skew-correction"]):
                for path in paths_of(file, *flags):
                    total_us = sum(segment["duration_us"] for segment in path["segments"])
                    self.assertEqual(total_us, path["duration_us"], (file, path["trace_id"]))


if __name__ == "__main__":
    main(needs_corpus=True)
