"""A program recorded by LTTng itself, under a session daemon of the test's own."""

import os
import shutil
import subprocess

import harness
from harness import BUILD, pythia_json
from processes import NOBODY
from waiting import GIVE_UP_S, wait_until


class Recorded(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.program = shutil.copy(BUILD / "tests" / "commands" / "profiled", self.scratch)
        self.environment = {"PATH": os.environ["PATH"], "LTTNG_HOME": str(self.scratch),
                            "LTTNG_UST_REGISTER_TIMEOUT": "-1"}
        # Root's daemon would be the whole machine's, whatever LTTNG_HOME says.
        self.user = {}
        if os.getuid() == 0:
            self.user = NOBODY
            os.chown(self.scratch, NOBODY["user"], NOBODY["group"])

        daemon = subprocess.Popen(["lttng-sessiond", "--no-kernel", "--quiet"],
                                  env=self.environment, **self.user)
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.terminate)
        socket = self.scratch / ".lttng" / "client-lttng-sessiond"
        wait_until(lambda: socket.exists() or daemon.poll() is not None, "the session daemon")
        self.assertIsNone(daemon.poll())

    def call(self, *command, **variables):
        done = subprocess.run(command, env=self.environment | variables, capture_output=True,
                              timeout=GIVE_UP_S, **self.user)
        self.assertEqual(done.returncode, 0, done.stderr)

    def lttng(self, *arguments):
        self.call("lttng", "--no-sessiond", *arguments)

    def record(self, helper):
        """Runs the program twice, with a rotation between."""
        output = self.scratch / helper
        self.lttng("create", helper, f"--output={output}")
        self.lttng("enable-event", "--userspace", "--all")
        self.lttng("add-context", "--userspace", "-t", "vpid", "-t", "vtid", "-t", "procname")
        self.lttng("start")
        self.call(self.program, LD_PRELOAD=f"liblttng-ust-{helper}.so.1")
        self.lttng("rotate")
        self.call(self.program, LD_PRELOAD=f"liblttng-ust-{helper}.so.1")
        self.lttng("destroy")
        return output

    def test_the_slow_function_is_named(self):
        for helper in "cyg-profile", "cyg-profile-fast":
            with self.subTest(helper):
                report = pythia_json("analyze", self.record(helper))
                finding = report["findings"][0]
                self.assertEqual((finding["service"], finding["stack"]),
                                 ("profiled", ["handle_order", "check_stock"]))
                self.assertEqual(report["traces"], 300)
                self.assertRegex(" ".join(report["warnings"]), r"\(main\); --operation")

        recording = self.scratch / "cyg-profile"
        self.assertEqual(pythia_json("analyze", recording, "--operation", "main")["traces"], 2)
        shutil.copy(shutil.which("true"), self.program)
        report = pythia_json("analyze", recording)
        self.assertRegex(report["findings"][0]["operation"], r"^profiled\+0x")
        self.assertIn("is not the build that was traced", " ".join(report["warnings"]))


if __name__ == "__main__":
    harness.main()
