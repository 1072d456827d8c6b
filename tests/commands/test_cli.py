"""What all commands share: help, usage errors, exit statuses, output and progress."""

import json
import os
import pty
import re
import select
import subprocess

import harness
from harness import PYTHIA, ROOT, pythia
from workloads import cache_misses, checkout, record


def commands():
    return re.findall(r"^  (\w+)  ", pythia("--help").stdout, re.MULTILINE)


class Usage(harness.TestCase):
    def test_help_and_version_work_everywhere(self):
        self.assertIn("analyze", commands())
        for command in commands():
            with self.subTest(command):
                self.assertIn(f"Usage: pythia {command}", pythia(command, "--help").stdout)
                self.assertRegex(pythia(command, "--version").stdout, r"^pythia \d+\.\d+")

    def test_the_manual_has_every_flag(self):
        manual = (ROOT / "docs" / "commands.md").read_text()
        for command in commands():
            for flag in re.findall(r"^  (?:-\w, )?(--[\w-]+)", pythia(command, "--help").stdout,
                                   re.MULTILINE):
                self.assertTrue(re.search(rf"{flag}[ `]", manual), f"{command} {flag}")

    def test_mistakes_exit_2_and_say_what_is_wrong(self):
        for arguments, message in (
            (["analyse", "x"], "did you mean analyze?"),
            (["analyze"], "needs an input"),
            (["analyze", "x", "--jsno"], "did you mean --json?"),
            (["analyze", "x", "--since"], "--since"),
            (["analyze", "x", "--since", "noon"], "expected a time"),
            (["analyze", "x", "--sample-rate", "2"], "expected a rate"),
            (["analyze", "x", "--where", "error=yes"], "true or false"),
            (["replay", "x", "--budget", "5"], "expected a share of CPU"),
            (["replay", "x", "--strategy", "guess"], "expected one of auto"),
            (["run"], "needs a command"),
            (["run", "--duration", "5", "--", "true"], "with its unit"),
        ):
            with self.subTest(arguments):
                self.assertIn(message, pythia(*arguments, status=2).stderr)


class Output(harness.TestCase):
    def test_fail_on_finding(self):
        for traces, status in ((record(checkout), 0), (record(cache_misses), 3),
                               (record(checkout, count=3), 4)):
            for command in ("analyze", "replay"):
                with self.subTest(command=command, status=status):
                    self.assertTrue(pythia(command, "-", stdin=traces).stdout)
                    pythia(command, "-", "--fail-on-finding", stdin=traces, status=status)

    def test_a_file_takes_the_place_of_standard_output(self):
        report = self.scratch / "report.json"
        done = pythia("analyze", "-", "--json", "-o", report, stdin=record(checkout))
        self.assertEqual((done.stdout, done.stderr), ("", ""))
        self.assertEqual(json.loads(report.read_text())["traces"], 400)

    def test_a_full_disk_is_an_error(self):
        done = pythia("analyze", "-", "-o", "/dev/full", stdin=record(checkout), status=1)
        self.assertIn("cannot write /dev/full: No space left", done.stderr)

    def test_a_terminal_sees_the_progress_of_long_work(self):
        terminal, its_other_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        with subprocess.Popen([PYTHIA, "analyze", "-"], stdin=subprocess.PIPE,
                              stdout=subprocess.DEVNULL, stderr=its_other_end,
                              env=os.environ | {"TERM": "xterm"}) as process:
            os.close(its_other_end)
            traces = record(checkout, count=20)
            while not select.select([terminal], [], [], 0.01)[0]:
                process.stdin.write(traces)
            self.assertIn(b"reading", os.read(terminal, 4096))
        self.assertEqual(process.returncode, 0)


if __name__ == "__main__":
    harness.main()
