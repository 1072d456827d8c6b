"""`pythia run` on real processes that use the SDK."""

import json
import os

import harness
from harness import BUILD, pythia, pythia_json
from live import LiveCase
from pages import answers_in

SHOP = BUILD / "tests" / "commands" / "shop"


class Loop(LiveCase):
    def test_it_follows_a_problem_from_its_start_to_its_end_and_the_page_keeps_its_examples(self):
        fault, page = self.scratch / "fault", self.scratch / "page.html"
        healthy_then_endless = '"$0" "$1" 100; echo warm >&2; exec "$0" "$1"'
        # Noise can lead there before the fault, and the finding would be a step finer.
        config = self.write("pythia.yaml", "ban: [usleep]")
        self.start("--config", config, "--html", page, "--",
                   "sh", "-c", healthy_then_endless, SHOP, fault)
        self.wait_for("^warm")
        fault.touch()
        self.wait_for(r"shop's query( \(sleep\))?, and goes with cached .* the finding")
        fault.unlink()
        self.wait_for("the problem in shop's query is over")

        report = self.interrupt()
        [finding] = [each for each in report["findings"] if each["operation"] == "query"]
        self.assertEqual(finding["stack"], ["GET /checkout", "load", "query"])
        self.assertGreaterEqual(report["instrumentation"]["available"], 5)
        ending = [step for step in report["instrumentation"]["lineage"] if step["action"] == "end"]
        self.assertIn("cached", [point["name"] for step in ending for point in step["disabled"]])

        routes = " ".join(answer["route"] for answer in answers_in(page.read_bytes()))
        self.assertTrue(finding["examples"])
        for example in finding["examples"]:
            self.assertIn(example, routes)

    def test_ctrl_c_ends_the_program(self):
        self.start("--", "sh", "-c", "echo $$ >&2; exec sleep 1000")
        pid = int(self.wait_for(r"^\d+")[0])
        self.interrupt()
        self.assertRaises(ProcessLookupError, os.kill, pid, 0)


class Recording(harness.TestCase):
    def test_every_request_is_counted_and_saved(self):
        saved = self.scratch / "saved.jsonl"
        report = pythia_json("run", "--save", saved, "--", SHOP, "no-fault", 15)
        self.assertEqual((report["traces"], report["spans"]), (15, 15))
        self.assertEqual(pythia_json("analyze", saved)["groups"][0]["count"], 15)

    def test_a_search_that_is_cut_short_is_no_clean_bill(self):
        report = pythia_json("run", "--", SHOP, self.write("fault", ""), 30)
        self.assertEqual(report["verdict"], "found")
        self.assertTrue(report["findings"][0]["unfinished"])

    def test_a_probe_is_on_without_a_problem(self):
        report = pythia_json("run", "--probe", "rend*", "--", SHOP, "no-fault", 300)
        self.assertIn("render", [point["name"] for point in report["instrumentation"]["points"]])
        self.assertGreater(report["spans"], report["traces"])


class Program(harness.TestCase):
    def test_its_own_failure_is_passed_on(self):
        for script, status, warning in (("exit 7", 7, "sh exited with status 7"),
                                        ("kill -USR1 $$", 138, "sh was killed by signal 10")):
            with self.subTest(script):
                done = pythia("run", "--", "sh", "-c", script, status=status)
                self.assertIn(warning, done.stderr)

    def test_being_stopped_is_no_failure(self):
        report = pythia_json("run", "--duration", "200ms", "--", "sleep", "1000")
        self.assertNotIn("signal", " ".join(report["warnings"]))

    def test_its_output_keeps_out_of_the_json(self):
        done = pythia("run", "--json", "--", "cat", stdin=b"hello\n")
        self.assertEqual(json.loads(done.stdout)["schema"], 1)
        self.assertIn("hello\n", done.stderr)
        self.assertIn("hello\n", pythia("run", "--", "echo", "hello").stdout)

    def test_it_does_not_start_if_the_report_could_not_be_written(self):
        started = self.scratch / "started"
        done = pythia("run", "-o", self.scratch / "no" / "report", "--", "touch", started, status=1)
        self.assertIn("cannot write", done.stderr)
        self.assertFalse(started.exists())

    def test_one_that_does_not_exist(self):
        self.assertIn("cannot run no-such-program",
                      pythia("run", "--", "no-such-program", status=1).stderr)


if __name__ == "__main__":
    harness.main()
