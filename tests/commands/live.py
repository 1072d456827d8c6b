"""Runs `pythia run` in the background, so that a test can wait for what the loop does."""

import json
import re
import signal
import subprocess
import threading

import harness

GIVE_UP_S = 200


class LiveCase(harness.TestCase):
    def start(self, *arguments):
        self.report = self.scratch / "report.json"
        command = [harness.PYTHIA, "run", "--json", "-o", self.report, *arguments]
        self.process = subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True)
        self.log = ""
        watchdog = threading.Timer(GIVE_UP_S, self.process.terminate)
        watchdog.start()
        self.addCleanup(self.process.stderr.close)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.terminate)
        self.addCleanup(watchdog.cancel)

    def wait_for(self, pattern):
        for line in self.process.stderr:
            self.log += line
            if match := re.search(pattern, line):
                return match
        self.fail(f"it ended without saying {pattern!r}:\n{self.log}")

    def interrupt(self):
        """Presses Ctrl-C, and returns the report."""
        self.process.send_signal(signal.SIGINT)
        self.log += self.process.stderr.read()
        self.assertEqual(self.process.wait(), 0, self.log)
        return json.loads(self.report.read_text())
