"""CTF traces that the test writes: kernel events joined to spans, archives and bad input."""

import io
import json
import os
import struct
import tarfile
from unittest import mock

import harness
from ctf_files import Trace
from harness import pythia, pythia_json

SERVER, HOLDER, HOG, IDLE = 100, 200, 300, 0
NAMES = {SERVER: "server", HOLDER: "compactor", HOG: "miner", IDLE: "swapper"}
PREEMPTED, SLEEPING, UNINTERRUPTIBLE = 256, 1, 2
REQUESTS, PERIOD_US = 200, 20_000


class Machine:
    """A server on processor 0, one in five of whose requests meets an obstacle."""

    def __init__(self, obstacle, kernel_host="alpha"):
        self.kernel, self.user = Trace("kernel", kernel_host), Trace("ust")
        for tid in SERVER, HOLDER, HOG:
            self.kernel.add(1, 0, "lttng_statedump_process_state", tid=tid, pid=tid,
                            name=NAMES[tid])
        self.switch(2, 0, IDLE, PREEMPTED, SERVER)
        self.switch(2, 1, IDLE, PREEMPTED, HOLDER)
        self.wake(3, 1, HOG)
        for number in range(1, REQUESTS + 1):
            start = number * PERIOD_US
            delay = 0 if number % 5 else 8000 + number
            if delay:
                obstacle(self, start + 100, start + 100 + delay)
            self.request(number, start, start + delay + 500 + number % 7)

    def request(self, number, start, end):
        context = (SERVER, SERVER, "server")
        ids = {"trace_id_high": 0, "trace_id_low": number, "span_id": number}
        self.user.add(start, 0, "jaeger_ust:start_span", context, **ids, parent_span_id=0,
                      op_name="get")
        self.user.add(end, 0, "jaeger_ust:end_span", context, **ids)
        self.kernel.add(start, 0, "syscall_exit_accept", ret=4)
        self.kernel.add(end, 0, "syscall_entry_close", fd=4)
        self.kernel.add(end + 1, 0, "syscall_exit_close", ret=0)

    def switch(self, time, cpu, old, state, new):
        self.kernel.add(time, cpu, "sched_switch", prev_comm=NAMES[old], prev_tid=old,
                        prev_state=state, next_comm=NAMES[new], next_tid=new)

    def wake(self, time, cpu, tid):
        self.kernel.add(time, cpu, "sched_waking", comm=NAMES[tid], tid=tid, target_cpu=0)

    def block(self, start, end, call, state):
        self.kernel.add(start, 0, f"syscall_entry_{call}", fd=0)
        self.switch(start + 5, 0, SERVER, state, IDLE)
        self.wake(end - 10, 1, SERVER)
        self.switch(end - 5, 0, IDLE, 0, SERVER)
        self.kernel.add(end, 0, f"syscall_exit_{call}", ret=0)

    def lock(self, start, end):
        self.block(start, end, "futex", SLEEPING)

    def timeout(self, start, end):
        self.lock(start, end)
        self.kernel.add(end - 11, 1, "timer_hrtimer_expire_entry", hrtimer=1)
        self.kernel.add(end - 9, 1, "timer_hrtimer_expire_exit", hrtimer=1)

    def disk(self, start, end):
        self.block(start, end, "pread64", UNINTERRUPTIBLE)
        self.kernel.add(start + 2, 0, "block_rq_issue", dev=8, sector=start, nr_sector=8, rwbs=4)
        self.kernel.add(end - 11, 1, "irq_softirq_entry", vec=4)
        self.kernel.add(end - 9, 1, "irq_softirq_exit", vec=4)

    def hog(self, start, end):
        self.switch(start, 0, SERVER, PREEMPTED, HOG)
        self.switch(end, 0, HOG, PREEMPTED, SERVER)

    def write(self, folder, **kernel_options):
        self.kernel.write(folder / "kernel", **kernel_options)
        self.user.write(folder / "ust" / "uid" / "0")
        return folder


class Kernel(harness.TestCase):
    def cause(self, *arguments):
        finding = pythia_json("analyze", *arguments)["findings"][0]
        blocker = finding["blocked_by"]
        return finding["wait"], blocker and (blocker["name"], blocker["tid"])

    def test_waits_and_who_is_to_blame(self):
        for obstacle, expected in ((Machine.lock, ("lock", ("compactor", HOLDER))),
                                   (Machine.hog, ("runqueue", ("miner", HOG))),
                                   (Machine.timeout, ("sleep", None)),
                                   (Machine.disk, ("disk", None))):
            with self.subTest(obstacle.__name__):
                session = Machine(obstacle).write(self.scratch / obstacle.__name__)
                self.assertEqual(self.cause(session), expected)

    def test_separate_inputs_are_joined_only_if_of_one_host(self):
        for host, wait in ("alpha", "lock"), ("beta", None):
            session = Machine(Machine.lock, host).write(self.scratch / host)
            self.assertEqual(self.cause(session / "kernel" / "metadata", session / "ust")[0], wait)

    def test_flags_name_the_bounds_of_an_execution(self):
        kernel = Machine(Machine.lock).write(self.scratch / "s") / "kernel"
        report = pythia_json("analyze", kernel)
        self.assertEqual(report["verdict"], "inconclusive")
        self.assertRegex(" ".join(report["warnings"]), r"--start-event.*syscall_exit_accept \(200")

        flags = ("--start-event", "*_exit_acc*", "--end-event", "syscall_entry_close")
        self.assertEqual(self.cause(kernel, *flags, "--where", "fd=4"),
                         ("lock", ("compactor", HOLDER)))
        done = pythia("analyze", kernel, "--start-event", "nothing", *flags[2:])
        self.assertIn("no event matches --start-event nothing", done.stderr)
        self.assertIn("go together", pythia("analyze", kernel, *flags[:2], status=2).stderr)

    def test_lost_events_are_no_wait(self):
        # The server's return to its processor is lost, so it would seem to wait for long after.
        session = Machine(Machine.hog).write(self.scratch / "s", lost=range(201_000, 300_000))
        done = pythia("path", "--json", session)
        self.assertIn("the tracer discarded at least 15 events", done.stderr)
        steps = {int(path["trace_id"], 16): {step["operation"] for step in path["segments"]}
                 for path in json.loads(done.stdout)["paths"]}
        self.assertEqual(steps[10] | steps[11] | steps[14], {"get"})
        self.assertNotEqual(steps[5], {"get"})
        self.assertNotEqual(steps[25], {"get"})


class Files(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.trace = Machine(Machine.lock).user.write(self.scratch / "trace")
        self.temporary = self.scratch / "temporary"
        self.temporary.mkdir()
        environment = mock.patch.dict(os.environ, TMPDIR=str(self.temporary))
        environment.start()
        self.addCleanup(environment.stop)

    def tearDown(self):
        self.assertEqual(list(self.temporary.iterdir()), [])

    def archive(self, mode, prefix):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode=mode) as archive:
            archive.add(self.trace, arcname=prefix)
        return self.write("packed", packed.getvalue())

    def test_archives_stay_in_their_temporary_folder(self):
        for mode, prefix in ("w", "."), ("w:gz", "a/b"), ("w", "../../out"):
            report = pythia_json("analyze", self.archive(mode, prefix))
            self.assertEqual((report["traces"], report["events"]["total"]), (200, 400))
        self.assertFalse((self.scratch / "out").exists())

    def test_mixed_with_other_formats(self):
        self.write("spans.csv", "trace_id,span_id,start,duration_ms\nabcdef,1,1700000000,5\n")
        report = pythia_json("analyze", self.scratch, self.trace)
        self.assertEqual((report["traces"], report["events"]["ctf_traces"]), (201, 1))

    def test_a_cut_stream_and_a_stray_file(self):
        stream = self.trace / "channel_0"
        stream.write_bytes(stream.read_bytes()[:-30])
        self.write("trace/notes.txt", "recorded on a Tuesday\n" * 9)
        done = pythia("analyze", "--json", self.trace)
        self.assertEqual(json.loads(done.stdout)["traces"], 199)
        self.assertRegex(done.stderr, r"channel_0: byte \d+: skipped the last packet")
        self.assertIn("notes.txt: skipped", done.stderr)

    def test_unreadable_metadata(self):
        cut_packet = struct.pack("<I20xII5B", 0x75D11D57, 8000, 8000, 0, 0, 0, 1, 8) + b"/* CTF"
        for text, cause in (("/* CTF 1.8 */ trace { oops", "metadata text"),
                            (cut_packet, "cut off or damaged at byte 0"),
                            ("\x1e{}", "it is CTF 2")):
            self.write("trace/metadata", text)
            lines = pythia("analyze", self.trace, status=1).stderr.splitlines()
            self.assertEqual(len(lines), 1, lines)
            self.assertRegex(lines[0], f"{self.trace}: .*{cause}")


if __name__ == "__main__":
    harness.main()
