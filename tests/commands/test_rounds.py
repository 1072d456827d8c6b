"""A busy server is attached to again and again, and pythia is killed at random moments.

PYTHIA_TEST_ROUNDS sets how often."""

import contextlib
import os
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import harness
from processes import children_of, maps_of, threads_of
from servers import PROGRAMS, ServerCase, code_of, connect, exchange, free_port, read_traces
from waiting import wait_until

ROUNDS = int(os.environ.get("PYTHIA_TEST_ROUNDS", 3))
PROBES = ("--probe", "sum_below", "--probe", "*_list", "--probe-calls-in", "answer")
HEAP_SWAY_KB = 8192


def footprint_of(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    sizes = {name: int(size) for name, size in re.findall(r"^Vm(Size|RSS):\s*(\d+)", status, re.M)}
    return {**sizes, "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
            "mappings": maps_of(pid).count("\n")}


def is_traced(pid):
    statuses = (status.read_text() for status in Path(f"/proc/{pid}/task").glob("*/status"))
    return any("TracerPid:\t0\n" not in status for status in statuses)


def patched_workers(pid, code):
    """Only a worker that has not called exec has its code where its parent has."""
    for worker in children_of(pid):
        with contextlib.suppress(OSError):
            own = code_of(worker)
            if own != code and own.keys() == code.keys() and own == code_of(worker):
                yield worker


class Rounds(ServerCase):
    def serve_busy(self, *arguments):
        port = free_port()
        self.server = self.serve(PROGRAMS / "busy", port, *arguments, port=port)
        self.answers = 0
        self.load(lambda: connect(port), self.ask, clients=2, pause_s=0.001)
        self.assert_serving()
        self.code = code_of(self.server.pid)

    def ask(self, connection, number):
        count = 20000 if number % 16 == 0 else number % 300  # slow ones get their stacks sampled
        reply = exchange(connection, b"SUM %d\n" % count, lambda reply: reply.endswith(b"\n"))
        self.assertEqual(int(reply), sum(range(count)))
        self.answers += 1

    def assert_serving(self):
        answers = self.answers
        wait_until(lambda: self.answers > answers + 2 or self.server.poll() is not None, "answers")
        self.assertIsNone(self.server.poll())

    def record_and_detach(self):
        saved = self.scratch / "saved.jsonl"
        self.attach(self.server.pid, "--save", saved, *PROBES)

        def has_recorded():
            self.assertIsNone(self.server.poll())
            return any(span["name"] == "build_list" for spans in read_traces(saved).values()
                       for span in spans.values())
        wait_until(has_recorded, "a probed call")
        self.assertNotEqual(code_of(self.server.pid), self.code)
        report = self.interrupt()
        self.process.stderr.close()
        self.assertEqual(code_of(self.server.pid), self.code, report["warnings"])
        self.assert_serving()
        return report

    def test_attaching_leaves_no_mark_and_nothing_piles_up(self):
        self.serve_busy()
        self.record_and_detach()
        first = footprint_of(self.server.pid)
        for _ in range(ROUNDS):
            self.record_and_detach()
        last = footprint_of(self.server.pid)
        print(f"after one round: {first}\nafter {ROUNDS} more: {last}", file=sys.stderr)
        self.assertEqual(last["descriptors"], first["descriptors"])
        self.assertLessEqual(last["mappings"], first["mappings"])
        self.assertLess(last["Size"], first["Size"] + HEAP_SWAY_KB)
        self.assertLess(last["RSS"], first["RSS"] + 8 * HEAP_SWAY_KB)

    def test_while_it_forks_and_execs(self):
        self.serve_busy("family")
        for _ in range(ROUNDS):
            self.record_and_detach()
            self.assertEqual(list(patched_workers(self.server.pid, self.code)), [])

    def start_victim(self, *flags):
        command = [harness.PYTHIA, "attach", str(self.server.pid), *PROBES, *flags]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                start_new_session=True)

    def attach_while_starving(self, tids):
        hog = self.serve(sys.executable, "-c", "while True: pass")
        processor = {min(os.sched_getaffinity(0))}
        os.sched_setaffinity(hog.pid, processor)
        for tid in tids:
            os.sched_setaffinity(tid, processor)
            os.setpriority(os.PRIO_PROCESS, tid, 10)
        self.start_victim("--duration", "1s").wait()
        hog.kill()
        self.assert_serving()

    def test_threads_that_are_late_to_stop_see_no_eintr(self):
        self.serve_busy()
        self.record_and_detach()
        self.attach_while_starving(threads_of(self.server.pid))

    def test_a_parent_that_is_late_to_stop_passes_no_signal_on(self):
        self.serve_busy("family")
        self.serve(sys.executable, "-c", "import os, signal, time\nwhile True:\n"
                   f"    os.kill({self.server.pid}, signal.SIGCHLD); time.sleep(0.0002)")
        self.attach_while_starving([self.server.pid])

    def test_pythia_may_be_killed_in_the_midst_of_a_stop(self):
        self.serve_busy()
        for _ in range(4 * ROUNDS):
            with self.start_victim("--duration", "1s") as victim:
                while victim.poll() is None and not is_traced(self.server.pid):
                    pass
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(victim.pid, signal.SIGKILL)
            self.assert_serving()
            wait_until(lambda: not is_traced(self.server.pid), "the stop to end")
        self.record_and_detach()

    def test_pythia_may_be_killed_at_any_moment(self):
        self.serve_busy()
        for _ in range(ROUNDS):
            with self.start_victim() as victim:
                time.sleep(10 ** random.uniform(-2.3, 0.2))
                victim.kill()
            self.assert_serving()
        self.record_and_detach()


if __name__ == "__main__":
    harness.main()
