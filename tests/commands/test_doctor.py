"""`pythia doctor`, on real processes in every condition that a test can bring about."""

import errno
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import unittest

import harness
from harness import BUILD, PYTHIA, pythia, pythia_json
from patients import (CONFINE, PATIENT, PATIENTS, DoctorCase, check_of, needs_root, reads_filters,
                      traces_any_program)
from processes import BEYOND_ANY_PID, NOBODY, status_of
from servers import connect, free_port


class Command(DoctorCase):
    def test_the_host(self):
        report = pythia_json("doctor")
        self.assertNotIn("pid", report)
        self.expect(report, "passed", "kernel", re.escape(os.uname().release))
        self.expect(report, "passed", "patching", "can be written")
        self.assertRegex(check_of(report, "eBPF")["finding"], "^Kernel points can(not)? be used: ")
        self.assertRegex(check_of(report, "clock")["finding"], r"costs \d+ ns")
        self.assertIn("Programs on this host can be traced", pythia("doctor").stdout)

    @needs_root
    def test_the_host_without_privileges(self):
        report = self.doctor_as_nobody()
        self.expect(report, "limited", "ptrace", "may trace only", "sudo")
        self.expect(report, "limited", "seccomp", "cannot read", "sudo")
        self.expect(report, "limited", "eBPF", "cannot be used.*spans get CPU time", ".")

    def test_a_filter_that_kills_for_ebpf_is_survived(self):
        # LeakSanitizer would wait for ever for its own tracer, which the filter kills.
        done = subprocess.run([CONFINE, PYTHIA, "doctor", "--json"], capture_output=True,
                              env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
        self.expect(json.loads(done.stdout), "limited", "eBPF", "cannot be used", ".")

    def test_wrong_usage(self):
        for operands in (["nginx"], ["0"], ["1.5"], [""], [2**32 + 1], [BEYOND_ANY_PID] * 2):
            with self.subTest(operands):
                self.assertIn("one process id", pythia("doctor", *operands, status=2).stderr)

    def test_text_gives_finding_advice_and_verdict(self):
        pid = self.start(PATIENTS / "patient_static").pid
        text = pythia("doctor", pid).stdout
        self.assertRegex(text, r"\nrefused +libc +It is linked statically.*\n +Link it dynamically")
        self.assertIn(f"Process {pid} cannot be traced", text)

    def test_a_name_cannot_steer_the_terminal(self):
        pid = self.start(PATIENT, "odd-name").pid
        self.assertIn(r"(\x1b[2J\xff)", pythia("doctor", pid).stdout)
        self.expect(pythia_json("doctor", pid), "passed", "process", "\x1b\\[2J\ufffd")


class Processes(DoctorCase):
    def test_none(self):
        self.expect(pythia_json("doctor", BEYOND_ANY_PID), "refused", "process", "no process", "ps")

    def test_a_thread(self):
        pid = self.start(PATIENT, "filtered-thread").pid
        (tid,) = set(os.listdir(f"/proc/{pid}/task")) - {str(pid)}
        self.expect(pythia_json("doctor", tid), "refused", "process", "is a thread", str(pid))

    def test_a_zombie(self):
        process = self.start(PATIENT)
        process.stdin.close()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        self.examine(process, "refused", "process", "zombie")

    def test_a_stopped_process_stays_stopped(self):
        process = self.start(PATIENT)
        process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED)
        self.expect(pythia_json("doctor", process.pid), "limited", "process", "stopped", "-CONT")
        self.assertEqual(status_of(process.pid, "State"), "T")

    def test_another_tracer(self):
        self.examine(self.start(PATIENT, "traced"), "refused", "ptrace", f"{os.getpid()} .*tracing")

    @needs_root
    def test_permission(self):
        patient, doctor = self.copy(PATIENT), self.doctor_as_nobody
        self.examine(self.start(patient, **NOBODY), "passed", "ptrace", "may", doctor=doctor)
        self.examine(self.start(patient), "refused", "ptrace", "uid 0", "sudo", doctor=doctor)
        self.examine(self.start(patient, "not-dumpable", **NOBODY),
                     "refused", "ptrace", "not dumpable", "sudo", doctor=doctor)

    @needs_root
    def test_a_root_without_proc(self):
        self.examine(self.start(PATIENT, "chroot"), "refused", "file system", "no /proc", "Mount")

    def test_address_space(self):
        self.examine(self.start("prlimit", "--as=1000000000", PATIENT),
                     "refused", "memory", "RLIMIT_AS of 1000 MB", "prlimit")
        self.examine(self.start("prlimit", "--as=4000000000", PATIENT), "passed", "memory", "room")

    def test_locked_memory(self):
        user = NOBODY if os.geteuid() == 0 else {}
        process = self.start("prlimit", "--memlock=8000000", self.copy(PATIENT), "locked", **user)
        self.examine(process, "refused", "memory", "mlockall", "--memlock",
                     doctor=self.doctor_as_nobody if user else None)


class Programs(DoctorCase):
    def with_library(self, name):
        library = self.copy(PATIENTS / "libpatient_library.so", name)
        return self.start(PATIENT, env={"LD_PRELOAD": library})

    def test_refusals(self):
        for name, subject, finding in (
            ("static", "libc", "statically"),
            ("static_pie", "libc", "statically"),
            ("no_glibc", "libc", "does not use glibc"),
            ("old_glibc", "libc", r"uses glibc 2\.31"),
            ("go_section", "language", "runs Go"),
            ("go_note", "language", "runs Go"),
        ):
            with self.subTest(name):
                self.examine(self.start(PATIENTS / f"patient_{name}"),
                             "refused", subject, finding, "`pythia analyze`")

    def test_32_bits(self):
        try:
            process = self.start(PATIENTS / "patient_32_bit")
        except OSError as error:
            self.assertEqual(error.errno, errno.ENOEXEC)
            self.skipTest("this kernel runs no 32-bit programs")
        self.examine(process, "refused", "architecture", "32-bit", "`pythia analyze`")

    def test_a_program_run_through_the_loader_is_not_static(self):
        self.examine(self.start("/lib64/ld-linux-x86-64.so.2", PATIENT), "passed", "libc", "glibc")

    def test_libpythia_needs_no_newer_glibc_than_doctor_says(self):
        report = self.examine(self.start(PATIENT), "passed", "libc", "glibc")
        claimed = re.search(r"needs 2\.(\d+)", check_of(report, "libc")["finding"])[1]
        needed = re.findall(rb"GLIBC_2\.(\d+)", (BUILD / "libpythia.so").read_bytes())
        self.assertLessEqual(max(map(int, needed)), int(claimed))

    def test_compilers_are_known_by_their_libraries(self):
        for library, runtime in (("libjvm.so", "Java"), ("libcoreclr.so", r"\.NET"),
                                 ("libluajit-5.1.so.2", "LuaJIT"), ("libpypy3.9-c.so", "PyPy")):
            with self.subTest(library):
                self.examine(self.with_library(library), "refused", "language", runtime, "analyze")
        self.examine(self.start(self.copy(PATIENT, "beam.smp")), "refused", "language", "BEAM")

    @traces_any_program
    @unittest.skipUnless(shutil.which("node"), "needs Node.js")
    def test_node(self):
        script = "console.log('ready'); process.stdin.resume()"
        self.examine(self.start("node", "-e", script), "refused", "language", "V8", "analyze")

    @traces_any_program
    def test_interpreters(self):
        for command, runtime in (
            ([sys.executable, "-uc", "import sys; print('ready'); sys.stdin.read()"], "Python"),
            (["perl", "-e", r"$| = 1; print qq(ready\n); <STDIN>"], "Perl"),
            (["sh", "-c", "echo ready; read -r line; exit 0"], "shell"),
        ):
            with self.subTest(runtime):
                self.examine(self.start(*command), "limited", "language",
                             f"{runtime}.*only native frames", "OpenTelemetry")

    def test_code_pages_and_plain_lua_are_native(self):
        self.examine(self.start(PATIENT, "code-pages"), "passed", "language", "native")
        self.examine(self.with_library("liblua5.4.so.0"), "passed", "language", "native")

    def test_names_debug_information_and_call_sites(self):
        report = self.examine(self.with_library("libextra.so"), "passed", "language", "native")
        full, library = (check["code"] for check in report["checks"] if "code" in check)
        self.assertEqual((full["module"], library["module"]), ("patient", "libextra.so"))
        self.assertTrue(full["debug_information"])
        self.assertEqual(full["named_functions"], full["functions"])
        self.assertGreater(full["probeable_call_sites"], 30)
        self.assertEqual(full["call_sites"] - full["probeable_call_sites"],
                         sum(obstacle["call_sites"] for obstacle in full["obstacles"]))

        report = self.examine(self.start(PATIENTS / "patient_stripped"),
                              "limited", "code", "no debug information", "-dbgsym")
        stripped = check_of(report, "code")["code"]
        self.assertGreater(stripped["functions"], stripped["named_functions"] + 10)

    def test_many_libraries_take_one_line(self):
        library = PATIENTS / "libpatient_library.so"
        libraries = [self.copy(library, f"libmany{i}.so") for i in range(4)]
        patient = self.start(PATIENT, env={"LD_PRELOAD": " ".join(map(str, libraries))})
        text = pythia("doctor", patient.pid).stdout
        self.assertRegex(text, r"Of 4 libraries, \d with debug information")
        self.assertNotIn("libmany", text)


class Seccomp(DoctorCase):
    def test_strict_mode(self):
        if status_of("self", "Seccomp") != "0":
            self.skipTest("a process under a filter cannot enter strict mode")
        self.examine(self.start(PATIENT, "strict"), "refused", "seccomp", "strict mode")

    @reads_filters
    def test_arguments_and_every_thread_count(self):
        self.examine(self.start(PATIENT, "harmless-filter"), "passed", "seccomp", "allows? every")
        for condition in ("no-new-code", "filtered-thread"):
            with self.subTest(condition):
                self.examine(self.start(PATIENT, condition), "refused", "seccomp",
                             r"allow mmap \(code from a file\), mmap \(anonymous code\)\.")

    @reads_filters
    def test_a_forbidden_call_is_named(self):
        for call in ("socketpair", "getpeername"):
            with self.subTest(call):
                self.examine(self.start(CONFINE, "--forbid", call, PATIENT),
                             "refused", "seccomp", rf"allow {call}\.", "SystemCallFilter")

    def test_an_unreadable_filter_passes_only_if_we_share_it(self):
        def confined_doctor(pid):
            command = [PATIENT, "harmless-filter", PYTHIA, "doctor", "--json", str(pid)]
            return json.loads(subprocess.check_output(command))

        self.examine(self.start(PATIENT, "harmless-filter"),
                     "passed", "seccomp", "container", doctor=confined_doctor)
        self.examine(self.start(PATIENT, "harmless-filter", PATIENT, "harmless-filter"),
                     "refused", "seccomp", "cannot read", "Root can read", doctor=confined_doctor)

    @reads_filters
    def test_redis_under_its_unit_file(self):
        port = free_port()
        server = self.spawn(CONFINE, "redis-server", "--bind", "127.0.0.1", "--port", port)
        with connect(port) as client:
            client.sendall(b"INCR visits\r\n")
            self.assertEqual(client.recv(64), b":1\r\n")
            report = pythia_json("doctor", server.pid)
            client.sendall(b"INCR visits\r\n")
            self.assertEqual(client.recv(64), b":2\r\n")
        self.expect(report, "passed", "seccomp", "allow every")
        self.expect(report, "passed", "language", "native")
        code = check_of(report, "code")["code"]
        self.assertGreaterEqual(code["probeable_call_sites"] / code["call_sites"], 0.99)


if __name__ == "__main__":
    harness.main()
