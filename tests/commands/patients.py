"""Processes for `pythia doctor` to examine, and what this user may do to them."""

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

import harness
from harness import BUILD, PYTHIA, pythia_json
from processes import NOBODY, status_of

PATIENTS = BUILD / "tests" / "checkup"
PATIENT = PATIENTS / "patient"
CONFINE = BUILD / "tests" / "commands" / "confine"


def is_capable(capability):
    return int(status_of("self", "CapEff"), 16) >> capability & 1


def yama_scope():
    setting = Path("/proc/sys/kernel/yama/ptrace_scope")
    return int(setting.read_text()) if setting.exists() else 0


CAP_SYS_PTRACE, CAP_SYS_ADMIN = 19, 21
needs_root = unittest.skipUnless(os.geteuid() == 0, "needs root")
traces_any_program = unittest.skipUnless(is_capable(CAP_SYS_PTRACE) or yama_scope() == 0,
                                         "Yama protects programs that do not opt out")
reads_filters = unittest.skipUnless(
    is_capable(CAP_SYS_ADMIN) and status_of("self", "Seccomp") == "0", "cannot read filters")


def check_of(report, subject):
    return next(check for check in report["checks"] if check["subject"] == subject)


class DoctorCase(harness.TestCase):
    def spawn(self, *command, **options):
        process = subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, cwd=self.scratch, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start(self, *command, **options):
        process = self.spawn(*command, **options)
        self.assertEqual(process.stdout.readline(), b"ready\n")
        return process

    def copy(self, path, name=None):
        """Puts a file where any user can run it."""
        self.scratch.chmod(0o755)
        return shutil.copy(path, self.scratch / (name or path.name))

    def doctor_as_nobody(self, *arguments):
        command = [self.copy(PYTHIA), "doctor", "--json", *map(str, arguments)]
        return json.loads(subprocess.check_output(command, cwd=self.scratch, **NOBODY))

    def expect(self, report, outcome, subject, finding, advice=""):
        check = check_of(report, subject)
        self.assertEqual(check["outcome"], outcome, check)
        self.assertRegex(check["finding"], finding)
        if outcome == "refused":
            self.assertEqual(report["verdict"], "refused")
        else:
            self.assertNotEqual(report["verdict"], "refused", report)
        if outcome != "passed":
            self.assertIn(advice, check["advice"])
            self.assertTrue(check["advice"].endswith("."), "it is cut short")

    def examine(self, process, *expected, doctor=None):
        """Checks the report on a process, and that the process then ends well."""
        report = doctor(process.pid) if doctor else pythia_json("doctor", process.pid)
        self.expect(report, *expected)
        process.stdin.close()
        self.assertEqual(process.wait(), 0)
        return report
