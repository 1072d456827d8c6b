"""Runs `pythia run` or `attach` in the background, so that a test can wait for the loop."""

import json
import re
import signal
import subprocess
import threading

import harness
from waiting import GIVE_UP_S

# For tests that are not about the budget. Within one, a search waits long for the kernel's points.
UNLIMITED = "--budget", "none"


class LiveCase(harness.TestCase):
    def start(self, *arguments, command="run", launcher=(), form=("--json",)):
        self.report = self.scratch / "report.json"
        words = [*launcher, harness.PYTHIA, command, *form, "-o", self.report, *arguments]
        self.process = subprocess.Popen(list(map(str, words)), stderr=subprocess.PIPE, text=True)
        self.log = ""
        watchdog = threading.Timer(GIVE_UP_S, self.process.terminate)
        watchdog.start()
        self.addCleanup(self.process.stderr.close)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.terminate)
        self.addCleanup(watchdog.cancel)

    def attach(self, *arguments):
        self.start(*arguments, command="attach")
        self.wait_for("^attached")

    def wait_for(self, pattern):
        for line in self.process.stderr:
            self.log += line
            if match := re.search(pattern, line):
                return match
        self.fail(f"it ended without saying {pattern!r}:\n{self.log}")

    def wait_for_all(self, *patterns):
        """In any order, and they may have been said already."""
        for pattern in patterns:
            if not re.search(pattern, self.log, re.MULTILINE):
                self.wait_for(pattern)

    def stop(self):
        """Presses Ctrl-C."""
        self.process.send_signal(signal.SIGINT)
        self.log += self.process.stderr.read()
        self.assertEqual(self.process.wait(), 0, self.log)

    def interrupt(self):
        """Stops it, and returns the report."""
        self.stop()
        return json.loads(self.report.read_text())
