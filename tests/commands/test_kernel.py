"""The kernel's points: the states and metrics that they give a request, and what they leave."""

import contextlib
import os
import signal
import statistics
import subprocess
from collections import Counter

import ebpf
import harness
from harness import pythia_json
from servers import PROGRAMS, ServerCase, duration_ns, read_traces
from waiting import wait_until

CHORES = PROGRAMS / "chores"
PINNED = ("--request", "chore", "--probe", "kernel:*", "--budget", "none")
OWN_PIDS = ("unshare", "--pid", "--fork", "--mount-proc", "--kill-child")
PAGES, READ_BYTES = 300, 5000


def state_of(values):
    """Whoever looks at a process's memory, as the kernel's own threads do, holds up its mmap."""
    is_for_map = values.get("system_call") in ("mmap", "munmap") and "blocked_by.name" in values
    return "map_lock" if is_for_map and values["pythia.wait"] == "lock" else values["pythia.wait"]


class Chore:
    def __init__(self, spans):
        [self.root] = [span for span in spans.values() if span["name"] == "chore"]
        self.values = {key: int(value) for key, value in self.root["values"].items()}
        self.states = Counter()
        for span in spans.values():
            if span.get("parentSpanId") == self.root["spanId"]:
                self.states[state_of(span["values"])] += duration_ns(span)


class KernelCase(ServerCase):
    def record(self, *command, launcher=()):
        self.saved = self.scratch / "saved.jsonl"
        self.saved.touch()
        self.start("--save", self.saved, *PINNED, "--", *command, launcher=launcher)

    def measured(self):
        chores = map(Chore, read_traces(self.saved).values())
        return [chore for chore in chores if {"kernel.cpu_us", "return"} <= chore.values.keys()]

    def await_chores(self, count=30):
        return wait_until(lambda: len(chores := self.measured()) >= count and chores, "chores")

    def assert_metrics_agree(self, chores):
        def usual(key):
            return statistics.median(chore.values[key] for chore in chores)
        ratios = (chore.values["kernel.cpu_us"] / chore.values["return"] for chore in chores)
        self.assertAlmostEqual(statistics.median(ratios), 1, delta=0.05)
        self.assertAlmostEqual(usual("kernel.page_faults"), PAGES, delta=5)


@ebpf.needed
class States(KernelCase):
    def assert_states_add_up(self, chores):
        self.assert_metrics_agree(chores)
        whole = [sum(chore.states.values()) == duration_ns(chore.root) for chore in chores]
        self.assertGreaterEqual(statistics.mean(whole), 0.9)
        self.assertAlmostEqual(statistics.median(chore.states["sleep"] for chore in chores), 5.5e6,
                               delta=1e6)
        self.assertTrue(all(chore.states["page_fault"] for chore in chores))
        self.assertEqual({chore.values["kernel.bytes_read"] for chore in chores}, {READ_BYTES})
        growth = statistics.median(chore.values["kernel.memory_growth"] for chore in chores)
        self.assertAlmostEqual(growth / 4096, PAGES, delta=10)

    def test_they_add_up_and_agree_with_the_thread_s_own_clock(self):
        self.record(CHORES)
        self.assert_states_add_up(self.await_chores())
        loop = self.interrupt()["instrumentation"]
        self.assertGreater(loop["kernel_events"], 30 * PAGES)
        self.assertIn({"service": "kernel", "name": "scheduling", "kind": "kernel"}, loop["points"])

        paths = pythia_json("path", self.saved)["paths"]
        self.assertIn("(sleep in clock_nanosleep)",
                      {segment["operation"] for path in paths for segment in path["segments"]})

    def skip_unless_works(self, *launcher):
        if subprocess.run([*launcher, "true"], capture_output=True).returncode:
            self.skipTest(f"{' '.join(launcher)} is refused")

    def test_also_of_a_target_in_a_pid_namespace(self):
        self.skip_unless_works(*OWN_PIDS)
        self.record(*OWN_PIDS, CHORES)
        self.assert_states_add_up(self.await_chores())

    def test_also_when_pythia_has_its_own_ids_and_clock(self):
        launcher = *OWN_PIDS, "--time", "--monotonic", "5000"
        self.skip_unless_works(*launcher)
        self.record(CHORES, launcher=launcher)
        self.addCleanup(self.process.kill)
        self.assert_states_add_up(self.await_chores())

    def test_lost_events_are_counted_and_become_no_wait(self):
        progress = self.write("progress", "")

        def done():
            return int(wait_until(progress.read_text, "a chore"))
        self.record(CHORES, progress)
        self.await_chores(1)
        self.process.send_signal(signal.SIGSTOP)
        enough = done() + 10  # to fill the ring twice
        wait_until(lambda: done() > enough, "a storm of events")
        self.process.send_signal(signal.SIGCONT)
        self.await_chores(len(self.measured()) + 12)
        report = self.interrupt()

        self.assertGreater(report["instrumentation"]["kernel_events_lost"], 0)
        self.assertRegex(" ".join(report["warnings"]), r"[\d,]+ kernel events were lost")
        chores = list(map(Chore, read_traces(self.saved).values()))
        self.assertLessEqual({wait for chore in chores for wait in chore.states},
                             {"cpu", "runqueue", "page_fault", "throttled", "map_lock"})
        first = chores.index(next(chore for chore in chores if chore.states))
        self.assertTrue(any(not chore.states for chore in chores[first:-1]))

    def test_another_process_s_events_stay_in_the_kernel(self):
        progress = self.write("progress", "")
        self.serve(CHORES, progress)
        self.start("--probe", "kernel:*", "--budget", "none", "--", "sleep", "1000")
        wait_until(lambda: ebpf.programs_of(self.process.pid), "the programs")
        enough = int(wait_until(progress.read_text, "a chore")) + 20
        wait_until(lambda: int(progress.read_text() or 0) > enough, "a storm of events")
        self.assertLess(self.interrupt()["instrumentation"]["kernel_events"], 1000)

    def test_nothing_stays_loaded(self):
        if os.geteuid():
            self.skipTest("only root can list what is loaded")
        target = self.serve(CHORES)
        for end in signal.SIGKILL, signal.SIGINT:
            self.saved = self.write("saved.jsonl", "")
            self.attach(target.pid, "--save", self.saved, *PINNED)
            self.await_chores(1)
            programs = set()
            while not programs:
                with contextlib.suppress(FileNotFoundError):
                    programs = ebpf.programs_of(self.process.pid)
            self.assertTrue(all(map(ebpf.is_loaded, programs)))
            self.process.send_signal(end)
            self.process.communicate()
            wait_until(lambda: not any(map(ebpf.is_loaded, programs)), "the programs to go")


class WithoutPrivilege(KernelCase):
    def test_threads_measure_themselves_and_the_report_says_what_is_missing(self):
        self.record(CHORES, launcher=() if ebpf.refusal() else ebpf.WITHOUT_PRIVILEGE)
        chores = self.await_chores()
        self.assert_metrics_agree(chores)
        self.assertFalse(any(chore.states for chore in chores))
        self.assertRegex(" ".join(self.interrupt()["warnings"]), "eBPF.* a wait for a lock")


if __name__ == "__main__":
    harness.main()
