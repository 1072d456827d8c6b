"""Targets that are confined, unprivileged or unsuitable come to no harm."""

import os
import shutil
import signal
import subprocess
import sys
import unittest

import harness
from harness import BUILD, PYTHIA, pythia
from patients import CONFINE, PATIENT, PATIENTS, DoctorCase, reads_filters
from processes import NOBODY, children_of, maps_of, status_of
from servers import PROGRAMS, ServerCase, code_of, connect, exchange, free_port, read_traces
from waiting import wait_until

# As systemd's NoExecPaths=/ with ExecPaths= for the program and its libraries.
CONTAINER = """
set -e
mount -t tmpfs -o noexec none root
mkdir root/proc root/usr
mount --rbind /usr root/usr
mount -t proc none root/proc
ln -s usr/lib usr/lib64 root
touch root/busy
mount --bind "$1" root/busy
ip link set lo up
PATH=$PATH:/usr/sbin exec chroot root /busy 80
"""
CLIENT = """
import socket
with socket.create_connection(("127.0.0.1", 80)) as connection:
    connection.sendall(b"SUM 100\\n")
    assert connection.recv(64) == b"4950\\n"
"""
UNSHARE = ["unshare", "--user", "--map-root-user", "--pid", "--mount", "--net", "--kill-child"]


def names_in(saved):
    return {span["name"] for spans in read_traces(saved).values() for span in spans.values()}


def ask_for_sum(connection, _):
    assert exchange(connection, b"SUM 100\n", bool) == b"4950\n"


class Attach(ServerCase):
    def test_a_container_whose_root_is_noexec(self):
        if not shutil.which("ip") or subprocess.run([*UNSHARE, "true"]).returncode:
            self.skipTest("needs ip and user namespaces")
        (self.scratch / "root").mkdir()
        outer = self.serve(*UNSHARE, "sh", "-c", CONTAINER, "sh", PROGRAMS / "busy")
        self.addCleanup(outer.kill)
        [pid] = wait_until(lambda: children_of(outer.pid), "the container")
        wait_until(lambda: int(status_of(pid, "Threads")) > 1, "its server")

        def is_recorded():
            subprocess.run(["nsenter", "-t", str(pid), "--user", "--net", "--preserve-credentials",
                            sys.executable, "-c", CLIENT], check=True)
            return {"SUM", "build_list"} <= names_in(saved)

        before, saved = code_of(pid), self.scratch / "saved.jsonl"
        self.attach(pid, "--probe", "build_list", "--save", saved)
        wait_until(is_recorded, "a probed call")
        self.interrupt()
        self.assertEqual(code_of(pid), before)

    def test_without_privileges(self):
        user = NOBODY if os.geteuid() == 0 else {}
        self.scratch.chmod(0o777)
        for path in (PYTHIA, BUILD / "libpythia.so.1", PROGRAMS / "busy"):
            shutil.copy(path, self.scratch)

        def spawn(*command):
            process = subprocess.Popen(command, cwd=self.scratch, stdout=subprocess.DEVNULL, **user)
            self.addCleanup(process.wait)
            self.addCleanup(process.kill)
            return process

        port, saved = free_port(), self.scratch / "saved.jsonl"
        server = spawn("./busy", str(port))
        connect(port).close()
        self.load(lambda: connect(port), ask_for_sum)
        before = code_of(server.pid)
        tool = spawn("./pythia", "attach", str(server.pid), "--probe", "build_list",
                     "--save", saved)
        wait_until(lambda: tool.poll() or saved.exists() and "build_list" in names_in(saved),
                   "a probed call")
        tool.send_signal(signal.SIGINT)
        self.assertEqual(tool.wait(), 0)
        self.assertEqual(code_of(server.pid), before)


class Refusals(DoctorCase):
    def assert_refused(self, reason, *command):
        process = self.start(*command)

        def state():
            return code_of(process.pid), maps_of(process.pid), os.listdir(f"/proc/{process.pid}/fd")
        before = state()
        self.assertIn(reason, pythia("attach", process.pid, status=1).stderr)
        self.assertEqual(state(), before)
        process.stdin.close()
        self.assertEqual(process.wait(), 0)

    def test_a_static_program(self):
        self.assert_refused("statically", PATIENTS / "patient_static")

    def test_go(self):
        self.assert_refused("runs Go", PATIENTS / "patient_go_note")

    @reads_filters
    def test_a_forbidden_system_call(self):
        self.assert_refused("getpeername", CONFINE, "--forbid", "getpeername", PATIENT)


class Run(ServerCase):
    def output_of(self, *command):
        done = pythia("run", "-o", self.scratch / "report", "--", *command)
        return done.stdout

    def build(self, *flags):
        source = self.write("hello.c", '#include <stdio.h>\nint main(void) { puts("hello"); }')
        if subprocess.run(["cc", *flags, source, "-o", self.scratch / "hello"]).returncode:
            self.skipTest(f"cannot build with {flags}")
        return self.scratch / "hello"

    def test_a_static_program(self):
        self.assertEqual(self.output_of(self.build("-static")), "hello\n")

    def test_a_program_with_address_sanitizer(self):
        script = '"$0"; echo $?'
        self.assertEqual(self.output_of("sh", "-c", script, self.build("-fsanitize=address")),
                         "hello\n0\n")

    def test_a_script_of_short_commands(self):
        script = "for i in $(seq 20); do /bin/echo $i | cat; done"
        self.assertEqual(self.output_of("sh", "-c", script).split(), list(map(str, range(1, 21))))


@unittest.skipUnless(status_of("self", "Seccomp") == "0", "is under a filter already")
class OwnFilter(ServerCase):
    def serve_sandboxed(self, manner, is_enough=lambda: True):
        port, self.saved = free_port(), self.scratch / "saved.jsonl"
        self.start("--save", self.saved, "--", PROGRAMS / "sandboxed", port, manner)
        with connect(port) as connection:
            def echo():
                for _ in range(3):
                    self.assertEqual(exchange(connection, b"PING\n", bool), b"PING\n")
                return is_enough()
            wait_until(echo, "enough requests")
        self.wait_for("served to the end")
        self.assertEqual(self.process.wait(), 0)

    def test_the_agent_makes_no_system_call_under_it(self):
        for manner in ("tight", "strict", "exec"):
            with self.subTest(manner):
                self.serve_sandboxed(manner)

    @reads_filters
    def test_tracing_goes_on_if_it_is_harmless(self):
        self.serve_sandboxed("loose",
                             lambda: self.saved.exists() and "PING" in names_in(self.saved))


if __name__ == "__main__":
    harness.main()
