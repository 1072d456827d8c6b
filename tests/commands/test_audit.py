"""--audit-log: it accounts for all that happens to a process, as its memory bears out."""

import os
import re
import resource
import signal
from pathlib import Path

import ebpf
import harness
from auditing import PAGE_BYTES, AuditCase, Log, changed_bytes, sealed_pages
from harness import pythia
from processes import mappings_of, read_memory
from servers import PROGRAMS, connect, free_port, get_price
from waiting import wait_until


def covered_pages(ranges):
    return {page for start, end in ranges for page in range(start, end, PAGE_BYTES)}


def range_of(entry):
    return int(entry["address"], 16), int(entry["address"], 16) + entry["size"]


class Memory(AuditCase):
    def assert_agrees(self, pid, before):
        changed = changed_bytes(before, sealed_pages(pid))
        self.assertEqual(Log(self.audit).changed_bytes(pid), changed)
        return changed

    def test_every_byte_of_a_search_is_in_the_log(self):
        backend, name, port = self.serve_backend()
        before = sealed_pages(backend.pid)
        self.load(lambda: connect(port),
                  lambda connection, number: get_price(connection, number, 200 * (number % 4 == 0)))
        self.attach(backend.pid, "--audit-log", self.audit, "--probe", "handle_price")
        wait_until(lambda: any(entry["kind"] == "call" for entry in Log(self.audit).of("patch")),
                   "the search's own probes")
        self.suspend()
        self.assertTrue(self.assert_agrees(backend.pid, before))
        self.process.send_signal(signal.SIGCONT)
        report = self.interrupt()
        self.assertEqual(self.assert_agrees(backend.pid, before), {})

        log = Log(self.audit)
        self.assertEqual((log.inside, log.of("leave")[0]["reason"]), (set(), "detach"))
        sites = {(entry["kind"], entry["symbol"], Path(entry["module"]).name)
                 for entry in log.of("patch")}
        self.assertLess({("hook", "read", "libc.so.6"), ("entry", "handle_price", name)}, sites)
        pauses = log.of("pause", backend.pid)
        self.assertEqual({pause["purpose"] for pause in pauses},
                         {"borrow_thread", "edit_code", "sample_stack"})
        self.assertEqual(max(pause["duration_us"] for pause in pauses),
                         report["instrumentation"]["longest_pause_us"])

    def test_every_new_page_and_what_was_written_there_is_in_the_log(self):
        backend, _, port = self.serve_backend("serial")

        def ask():
            with connect(port) as connection:
                get_price(connection, 1, 0)
        ask()
        before = {mapping[:2] for mapping in mappings_of(backend.pid)}
        query = "From call In route Select COUNT"
        self.attach_logged(backend.pid, "--query", query)
        ask()
        self.interrupt()

        log = Log(self.audit)
        added = [mapping[:2] for mapping in mappings_of(backend.pid)
                 if mapping[3] not in ("[heap]", "[stack]") and mapping[:2] not in before]
        self.assertEqual(covered_pages(added) - covered_pages(before),
                         covered_pages(map(range_of, log.of("library") + log.of("mapping"))))
        written = {int(entry["address"], 16) + at: byte for entry in log.of("detour")
                   for at, byte in enumerate(bytes.fromhex(entry["bytes"])) if byte}
        islands = [range_of(entry) for entry in log.of("mapping") if entry["kind"] == "detours"]
        self.assertEqual(written, {start + at: byte for start, end in islands for at, byte
                                   in enumerate(read_memory(backend.pid, start, end)) if byte})

        [installed], [removed] = log.of("advice_install"), log.of("advice_remove")
        self.assertEqual((installed["query"], installed["query_id"]), (query, removed["query_id"]))
        self.assertIn("EMIT", installed["advice"])

    def test_what_a_killed_pythia_left_is_taken_over_in_the_next_log(self):
        backend, _, _ = self.serve_backend()
        before = sealed_pages(backend.pid)
        self.attach_logged(backend.pid, "--probe", "route")
        self.suspend()
        self.process.kill()
        self.process.wait()
        self.assertTrue(self.assert_agrees(backend.pid, before))
        left = len(Log(self.audit).of("patch"))

        self.audit = self.scratch / "next.jsonl"
        pythia("detach", backend.pid, "--audit-log", self.audit)
        self.assertEqual(self.assert_agrees(backend.pid, before), {})
        self.assertEqual(len(Log(self.audit).of("restore")), left)


class Processes(AuditCase):
    def test_workers_a_peer_and_a_worker_that_dies_and_is_forked_anew(self):
        backend, name, backend_port = self.serve_backend()
        nginx, port = self.serve_nginx(backend_port)
        workers = self.workers_of(nginx)
        self.attach_logged(nginx.pid, "--spread-to", name)
        for worker in workers:
            self.logged("patch", worker)

        def has_spread():
            with connect(port) as connection:
                get_price(connection, 1, 0)
            return Log(self.audit).of("patch", backend.pid)
        wait_until(has_spread, "the peer")
        os.kill(workers[0], signal.SIGKILL)
        forked = self.logged("inherit")[0]["pid"]
        self.interrupt()

        log = Log(self.audit)
        self.assertEqual({entry["pid"]: entry["how"] for entry in log.of("enter")},
                         {nginx.pid: "ptrace", workers[0]: "ptrace", workers[1]: "ptrace",
                          backend.pid: "spread", forked: "fork"})
        self.assertEqual(log.of("enter", forked)[0]["parent"], nginx.pid)
        self.assertEqual(log.inside, set())
        self.assertEqual({(entry["pid"], entry["reason"]) for entry in log.of("lapse")},
                         {(workers[0], "exit")})

    def test_children_of_any_lifetime_and_an_exec(self):
        script = "echo $$; for n in $(seq 30); do : & echo $!; done; wait; exec sleep 0.3"
        done = pythia("run", "--audit-log", self.audit, "-o", os.devnull, "--", "sh", "-c", script)
        shell, *children = map(int, done.stdout.split())

        log = Log(self.audit)
        self.assertEqual(log.inside, set())
        self.assertEqual([(entry["how"], entry["process"]["name"])
                          for entry in log.of("enter", shell)],
                         [("preload", "sh"), ("exec", "sleep")])
        self.assertEqual([entry["reason"] for entry in log.of("leave", shell)][1:], ["exit"])
        self.assertEqual(len(log.of("lapse", shell)), len(log.of("patch", shell)))
        self.assertEqual([[(entry["how"], entry["parent"]) for entry in log.of("enter", child)]
                          for child in children], [[("fork", shell)]] * 30)
        self.assertNotIn("seq 30", self.audit.read_text())

    @ebpf.needed
    def test_ebpf_programs(self):
        self.start("--audit-log", self.audit, "--request", "chore", "--probe", "kernel:*", "--",
                   PROGRAMS / "chores")
        self.logged("bpf_attach")
        loaded = ebpf.programs_of(self.process.pid)
        self.interrupt()
        log = Log(self.audit)
        for event in ("bpf_load", "bpf_unload"):
            self.assertEqual({entry["id"] for entry in log.of(event)}, loaded)
        self.assertEqual(sum(entry["links"] for entry in log.of("bpf_detach")),
                         len(log.of("bpf_attach")))
        self.assertEqual(log.of("bpf_follow")[0]["process"]["name"], "chores")


class File(AuditCase):
    def test_it_is_appended_to_made_private_and_says_who_and_when(self):
        self.audit.write_text("half a li")
        self.audit.chmod(0o644)
        for _ in range(2):
            pythia("run", "--audit-log", self.audit, "--", "true")
        torn, rest = self.audit.read_text().split("\n", 1)
        self.assertEqual((torn, self.audit.stat().st_mode & 0o777), ("half a li", 0o600))
        log = Log(self.write("rest", rest))
        self.assertEqual(len({entry["by"]["pid"] for entry in log.of("end")}), 2)
        for entry in log.entries:
            self.assertEqual((entry["by"]["uid"], entry["by"]["command"]), (os.getuid(), "run"))
            self.assertRegex(entry["time"], r"^\d{4}-\d\d-\d\dT[\d:.]+Z$")

    def test_nothing_is_touched_if_it_cannot_be_opened_or_written(self):
        backend, _, _ = self.serve_backend()
        started = self.scratch / "started"
        for flags, message in (([self.scratch / "no" / "such"], "cannot open the audit log"),
                               (["/dev/full"], "cannot write the audit log .*No space left"),
                               ([self.audit, "--save", self.audit], "would be overwritten")):
            for command, *operands in (["attach", backend.pid], ["run", "touch", started]):
                done = pythia(command, "--audit-log", *flags, *operands, status=1)
                self.assertRegex(done.stderr, message)
        self.assertNotIn("pythia", Path(f"/proc/{backend.pid}/maps").read_text().replace(
            str(self.scratch), ""))
        self.assertFalse(started.exists())

    def test_when_it_fails_later_the_code_is_restored_and_pythia_ends(self):
        backend, _, _ = self.serve_backend()
        other = self.serve(PROGRAMS / "backend", port := free_port(), port=port)
        before = sealed_pages(backend.pid)
        self.attach(backend.pid, other.pid, "--audit-log", self.audit)
        size = self.audit.stat().st_size
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (size, size))
        other.kill()
        said = self.process.stderr.read()
        self.assertEqual(self.process.wait(), 1, said)
        self.assertIn("cannot write the audit log", said)
        self.assertEqual(changed_bytes(before, sealed_pages(backend.pid)), {})

        rest = "".join(re.findall(r"^\{.*\n", said, re.MULTILINE))
        self.assertEqual(Log(self.write("whole", self.audit.read_text() + rest)).inside, set())


if __name__ == "__main__":
    harness.main()
