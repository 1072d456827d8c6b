"""The public CTF traces give the counts that Babeltrace does, and real ones give requests."""

import json

import harness
from harness import CORPUS, pythia, pythia_json

TRACE_COMPASS = CORPUS / "ctf" / "tracecompass"


def nanoseconds(seconds):
    return seconds and int(seconds.replace(".", ""))


class Corpus(harness.TestCase):
    def check_counts(self, path, case):
        done = pythia("analyze", "--json", path)
        events = json.loads(done.stdout)["events"]
        self.assertEqual(events["total"], case["events"])
        self.assertEqual(events["ctf_traces"], case["ctf_traces"])
        self.assertEqual(events["by_name"], case["events_by_name"])
        self.assertEqual(events.get("first_ns"), nanoseconds(case["first_timestamp_s"]))
        self.assertEqual(events.get("last_ns"), nanoseconds(case["last_timestamp_s"]))
        self.assertEqual("discarded" in done.stderr, bool(case.get("discard_warnings")))
        for line in done.stderr.splitlines():
            self.assertTrue(line.startswith("warning: "), line)

    def test_counts(self):
        lists = sorted(CORPUS.glob("ctf/*/expected.json"))
        self.assertTrue(lists)
        for expected in lists:
            for case in json.loads(expected.read_text())["cases"]:
                path = expected.parent / case["path"]
                with self.subTest(case["path"]):
                    if "CTF 2" in case.get("note", ""):
                        self.assertIn("it is CTF 2", pythia("analyze", path, status=1).stderr)
                    else:
                        self.check_counts(path, case)

    def test_system_calls_as_executions(self):
        report = pythia_json("analyze", TRACE_COMPASS / "many-threads.tar.zst", "--start-event",
                             "syscall_entry_futex", "--end-event", "syscall_exit_futex")
        self.assertGreater(report["traces"], 5000)
        self.assertEqual(report["findings"][0]["wait"], "lock")

    def test_unbalanced_function_events(self):
        report = pythia_json("analyze", TRACE_COMPASS / "glxgears-cyg-profile")
        self.assertGreater(report["groups"][0]["count"], 100)


if __name__ == "__main__":
    harness.main(needs_corpus=True)
