"""Types each tutorial's `sh` blocks into a shell, and looks for its `text` blocks in the output.

In those, `...` stands for anything, and a number for any number. A `c` block is saved under the
name before it."""

import os
import re
import shutil
import signal
import subprocess

import harness
from harness import BUILD, ROOT
from servers import free_port
from waiting import wait_until

BLOCK = re.compile(r"(?:`(\S+)`:\n\n)?```(\w+)\n(.*?)```", re.S)
INTERRUPTED = re.compile(r'  # Ctrl-C at "(.*)"$')
DONE = "the block is done"


def pattern_of(sample):
    words = (re.sub(r"\d+(\\\.\d+)?", r"[\\d.,]+", re.escape(word)) for word in sample.split())
    return r"\s+".join(words).replace(r"\s+\.\.\.\s+", ".*")


def with_free_ports(text):
    ports = {usual: str(free_port()) for usual in ("6399", "7840", "4318")}
    text = text.replace("pythia serve --data", "pythia serve --listen 127.0.0.1:7840 "
                        "--otlp-http 127.0.0.1:4318 --otlp-grpc none --data")
    return re.sub("|".join(ports), lambda match: ports[match[0]], text)


class Tutorials(harness.TestCase):
    def setUp(self):
        super().setUp()
        (self.scratch / "build").symlink_to(BUILD)
        (self.scratch / "include").symlink_to(ROOT / "include")
        shutil.copytree(ROOT / "examples" / "checkout", self.scratch / "examples" / "checkout",
                        ignore=shutil.ignore_patterns("node_modules"))
        self.output = self.write("output", "")
        self.shell = subprocess.Popen(["bash", "-e"], cwd=self.scratch, stdin=subprocess.PIPE,
                                      stdout=self.enterContext(self.output.open("a")), text=True,
                                      stderr=subprocess.STDOUT, start_new_session=True)
        self.addCleanup(self.shell.communicate)
        self.addCleanup(os.killpg, self.shell.pid, signal.SIGKILL)

    def await_output(self, words):
        def has_come():
            output = self.output.read_text()
            has_ended = os.waitid(os.P_PID, self.shell.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            self.assertFalse(has_ended, output)
            return re.search(pattern_of(words), output, re.S)
        wait_until(has_come, words)

    def type_in(self, block):
        """Returns the output. Only a block's last command may wait for Ctrl-C."""
        self.output.write_text("")
        commands = block.rstrip()
        if cue := INTERRUPTED.search(commands):
            commands = f"{commands[:cue.start()]} &\necho $! >pid; echo started; wait $!"
        print(f"{commands}\necho {DONE}", file=self.shell.stdin, flush=True)
        if cue:
            self.await_output("started")
            self.await_output(cue[1])
            os.kill(int((self.scratch / "pid").read_text()), signal.SIGINT)
        self.await_output(DONE)
        return self.output.read_text()

    def follow(self, name):
        text = with_free_ports((ROOT / "docs" / "tutorials" / name).read_text())
        self.assertIn("```text", text)
        for file_name, language, block in BLOCK.findall(text):
            if language == "sh":
                output = self.type_in(block)
            elif language == "text":
                self.assertRegex(output, re.compile(pattern_of(block), re.S))
            else:
                self.write(file_name, block)

    def test_recorded_traces(self):
        self.follow("traces.md")

    def test_an_unmodified_server(self):
        self.follow("server.md")

    def test_the_sdk(self):
        self.follow("sdk.md")

    def test_a_fleet(self):
        self.follow("fleet.md")


if __name__ == "__main__":
    harness.main()
