"""`pythia status`, `pythia detach` and --dry-run. A status shows other tests' processes too."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

import ebpf
import harness
from auditing import AuditCase, Log, changed_bytes, sealed_pages
from fleets import FleetCase
from harness import BUILD, PYTHIA, pythia, pythia_json
from processes import BEYOND_ANY_PID, NOBODY, children_of, maps_of, state_of, status_of
from servers import PROGRAMS, connect, free_port, get_price, read_traces
from waiting import wait_until


def row_of(pid):
    status = pythia_json("status", pid)
    return next(iter(status["processes"] + status["dormant"]), None)


def outcomes_of(*pids, **options):
    return {row["pid"]: row["outcome"]
            for row in pythia_json("detach", *pids, **options)["processes"]}


def places_of(sites):
    return sorted((site["module"], site["module_address"]) for site in sites)


def footprint_of(pid):
    """It changes if the process is woken or stopped, or gets a mapping."""
    wait_until(lambda: state_of(pid) == "S", "it to sleep")
    switches = re.findall(r"ctxt_switches:.*", Path(f"/proc/{pid}/status").read_text())
    return switches, maps_of(pid)


class OversightCase(AuditCase):
    def serve_idle(self, *launcher):
        """It has never had a client, so nothing else wakes it."""
        backend = self.serve(*launcher, PROGRAMS / "backend", free_port(), "serial")
        wait_until(lambda: Path(f"/proc/{backend.pid}/syscall").read_text().startswith("43 "),
                   "accept()")
        return backend

    def assert_restored(self, pid, before):
        self.assertEqual(changed_bytes(before, sealed_pages(pid)), {})
        self.assertEqual(row_of(pid)["state"], "dormant")


class Status(OversightCase):
    def test_it_follows_a_process_through_every_state_and_disturbs_nothing(self):
        backend = self.serve_idle()
        self.assertIsNone(row_of(backend.pid))
        self.attach_logged(backend.pid, "--probe", "handle_price")
        self.suspend()
        footprint = footprint_of(backend.pid)
        [row] = [row for row in pythia_json("status")["processes"] if row["pid"] == backend.pid]
        self.assertEqual(footprint_of(backend.pid), footprint)
        self.assertEqual((row["state"], row["mode"], row["controller"]), ("suspended", "injected", {
            "pid": self.process.pid, "state": "stopped", "command": "attach", "uid": os.getuid()}))
        self.assertCountEqual(row["hooks"] + [point["name"] for point in row["points"]],
                              [entry["symbol"] for entry in Log(self.audit).of("patch")])

        self.process.send_signal(signal.SIGCONT)
        self.assertRegex(pythia("status", backend.pid).stdout,
                         rf"{backend.pid} +backend +active +injected +\d+ +1 +pythia attach "
                         rf"\({self.process.pid}\).*\n +on: handle_price")
        self.process.kill()
        self.process.wait()
        row = row_of(backend.pid)
        self.assertEqual((row["state"], row["controller"]["state"]), ("abandoned", "gone"))
        pythia("detach", backend.pid)
        self.assertEqual(pythia_json("status", backend.pid)["processes"], [])
        self.assertRegex(pythia("status", backend.pid).stdout, rf"dormant.*\n +{backend.pid} ")


class Detach(OversightCase):
    def test_a_living_controller_lets_go_of_a_family_says_so_and_stays_out(self):
        other = self.serve_idle()
        nginx, _ = self.serve_nginx(free_port())
        family = [nginx.pid, *self.workers_of(nginx)]
        before = sealed_pages(nginx.pid)
        self.attach(nginx.pid, other.pid, "--audit-log", self.audit)
        for pid in family:
            self.logged("patch", pid)
        self.assertEqual(outcomes_of(nginx.pid), dict.fromkeys(family, "detached"))
        self.wait_for(rf"^let go of nginx \({nginx.pid}\).*pythia detach")
        self.assertEqual(outcomes_of(nginx.pid), {nginx.pid: "dormant"})

        os.kill(family[1], signal.SIGKILL)
        [newborn] = wait_until(lambda: set(children_of(nginx.pid)) - set(family), "a new worker")
        self.assertEqual(row_of(other.pid)["state"], "active")
        for pid in (nginx.pid, newborn):
            self.assertEqual(row_of(pid)["state"], "dormant")
        self.assert_restored(nginx.pid, before)
        pythia("attach", "--duration", "1ms", nginx.pid)

        pythia("detach", other.pid)
        self.assertEqual(self.process.wait(), 0)
        self.assertIn("let go of nginx", " ".join(json.loads(self.report.read_text())["warnings"]))
        log = Log(self.audit)
        self.assertEqual([entry["reason"] for entry in log.of("leave")], ["dismissed"] * 4)
        self.assertEqual(len(log.of("restore")), len(log.of("patch")))

    def stop_controller_and_detach(self):
        backend, _, port = self.serve_backend()
        before = sealed_pages(backend.pid)
        self.load(lambda: connect(port),
                  lambda connection, number: get_price(connection, number, 50 * (number % 4 == 0)))
        self.attach_logged(backend.pid)
        self.suspend()
        self.assertIn("is stopped, and will let go", pythia("detach", backend.pid).stdout)
        self.assert_restored(backend.pid, before)
        return backend, before

    def test_a_stopped_controller_patches_nothing_when_it_continues(self):
        backend, before = self.stop_controller_and_detach()
        self.process.send_signal(signal.SIGCONT)
        self.wait_for("^let go of")
        self.assertEqual(self.process.wait(), 0)
        self.assert_restored(backend.pid, before)
        self.assertEqual({entry["reason"] for entry in Log(self.audit).of("lapse")},
                         {"found_restored"})

    def test_nor_does_it_undo_the_work_of_its_successor(self):
        backend, before = self.stop_controller_and_detach()
        first = self.process
        self.audit = self.scratch / "next.jsonl"
        self.attach_logged(backend.pid)
        first.send_signal(signal.SIGCONT)
        self.assertIn("another Pythia has taken it over", first.stderr.read())
        self.suspend()
        self.assertEqual(row_of(backend.pid)["controller"]["pid"], self.process.pid)
        self.assertEqual(changed_bytes(before, sealed_pages(backend.pid)),
                         Log(self.audit).changed_bytes(backend.pid))

    @ebpf.needed
    def test_nor_do_its_ebpf_programs_follow_the_process_meanwhile(self):
        backend = self.serve_idle()
        self.attach(backend.pid, "--probe", "kernel:*")
        wait_until(lambda: row_of(backend.pid)["ebpf"], "it to be followed")
        self.suspend()
        pythia("detach", backend.pid)
        row = row_of(backend.pid)
        self.assertEqual((row["state"], row["ebpf"]), ("dormant", False))

    def test_a_program_with_the_sdk_runs_on_and_records_no_more(self):
        saved = self.write("saved.jsonl", "")
        self.start("--save", saved, "--probe", "render", "--audit-log", self.audit, "--",
                   PROGRAMS / "shop", self.scratch / "absent")
        shop = self.logged("enter")[0]["pid"]
        wait_until(lambda: {"kind": "sdk", "name": "render"} in row_of(shop)["points"], "the point")
        self.assertEqual(row_of(shop)["mode"], "sdk")
        self.assertEqual(outcomes_of(shop), {shop: "detached"})
        detached_ns = time.time_ns()

        def sleeps():
            return int(status_of(shop, "voluntary_ctxt_switches"))
        enough = sleeps() + 100
        wait_until(lambda: sleeps() > enough, "fifty more requests")
        self.interrupt()
        later = [spans for spans in read_traces(saved).values()
                 if all(int(span["startTimeUnixNano"]) > detached_ns for span in spans.values())]
        self.assertEqual(later, [])

    def test_a_process_that_was_never_instrumented_or_is_gone(self):
        backend = self.serve_idle()
        footprint = footprint_of(backend.pid)
        self.assertIn("not instrumented", pythia("detach", backend.pid).stdout)
        self.assertEqual(footprint_of(backend.pid), footprint)
        self.assertIn("no such process", pythia("detach", BEYOND_ANY_PID, status=1).stderr)
        self.assertIn("needs the id", pythia("detach", status=2).stderr)

    @unittest.skipUnless(os.geteuid() == 0, "it takes root to be another user")
    def test_another_user_s_process(self):
        backend = self.serve_idle()
        self.attach(backend.pid)
        self.scratch.chmod(0o755)
        done = subprocess.run([shutil.copy(PYTHIA, self.scratch), "detach", str(backend.pid)],
                              capture_output=True, text=True, cwd=self.scratch, **NOBODY)
        self.assertEqual(done.returncode, 1)
        self.assertIn("belongs to another user (uid 0)", done.stderr)
        self.assertEqual(row_of(backend.pid)["state"], "active")


@ebpf.needed
class NoInject(OversightCase):
    def test_it_is_foretold_listed_logged_and_detached_all_the_same(self):
        nginx, _ = self.serve_nginx(free_port())
        first, second = self.workers_of(nginx)
        plan = pythia_json("attach", "--dry-run", "--no-inject", nginx.pid)
        self.attach(nginx.pid, "--no-inject", "--audit-log", self.audit)
        row = row_of(second)
        self.assertEqual((row["state"], row["mode"], row["controller"]["pid"], row["hooks"]),
                         ("active", "no-inject", self.process.pid, []))
        os.kill(first, signal.SIGKILL)
        [newborn] = wait_until(lambda: set(children_of(nginx.pid)) - {first, second}, "a worker")
        self.logged("bpf_follow", newborn)

        family = (nginx.pid, second, newborn)
        self.assertEqual(outcomes_of(nginx.pid), dict.fromkeys(family, "detached"))
        self.assertEqual([row_of(pid) for pid in family], [None] * 3)
        self.wait_for("^let go of nginx")
        self.assertEqual(self.process.wait(), 0)
        log = Log(self.audit)
        self.assertEqual({entry["event"] for entry in log.entries if "pid" in entry},
                         {"bpf_follow", "bpf_unfollow"})
        self.assertCountEqual([entry["pid"] for entry in log.of("bpf_unfollow")], family)
        self.assertCountEqual([entry["program"] for entry in log.of("bpf_load")],
                              [program["name"] for program in plan["ebpf"]["programs"]])
        self.assertEqual(sum(entry["links"] for entry in log.of("bpf_detach")),
                         len(log.of("bpf_attach")))


class Node(FleetCase, OversightCase):
    def test_it_keeps_a_log_and_does_not_enter_again(self):
        first, name, _ = self.serve_backend()
        self.start_server()
        said = self.start_node("--allow", name, "--attach", name, "--audit-log", self.audit)
        self.logged("patch", first.pid)
        self.assertEqual(row_of(first.pid)["controller"]["command"], "node")
        self.assertEqual(outcomes_of(first.pid), {first.pid: "detached"})
        wait_until(lambda: "let go of" in said.read_text(), "it to say so")

        second = self.serve(self.scratch / name, port := free_port(), port=port)
        self.logged("patch", second.pid)
        self.assertEqual(len(Log(self.audit).of("inject", first.pid)), 1)


class DryRun(OversightCase):
    def test_it_foretells_the_patches_and_touches_nothing(self):
        backend = self.serve_idle(PROGRAMS / "confine")
        flags = (backend.pid, "--probe", "handle_*", "--probe-calls-in", "route",
                 "--audit-log", self.audit)
        footprint = footprint_of(backend.pid)
        command = [PYTHIA, "attach", "--dry-run", "--json", *map(str, flags)]
        plan = json.loads(subprocess.run(command, capture_output=True).stdout)
        self.assertEqual(footprint_of(backend.pid), footprint)
        self.assertFalse(self.audit.exists())
        if "filter that Pythia cannot read" in str(plan):
            self.skipTest("seccomp filters cannot be read here")

        self.attach(*flags)
        [process] = plan["processes"]
        foretold = places_of(process["hooks"] + process["probes"])
        wait_until(lambda: len(Log(self.audit).of("patch")) >= len(foretold), "the patches")
        self.assertEqual(places_of(Log(self.audit).of("patch")), foretold)
        self.assertGreater(process["probeable_functions"], 3)
        self.assertIn("tp_btf/sched_switch", [each["section"] for each in plan["ebpf"]["programs"]])
        self.assertIn(f"Another Pythia ({self.process.pid}) is attached",
                      pythia("attach", "--dry-run", backend.pid, status=1).stdout)

    def test_workers_and_peers(self):
        backend, name, backend_port = self.serve_backend()
        nginx, _ = self.serve_nginx(backend_port)
        roles = dict.fromkeys(self.workers_of(nginx), "descendant")
        flags = ("--dry-run", nginx.pid, "--spread-to", name)
        plan = pythia_json("attach", *flags)
        self.assertEqual({row["pid"]: row["role"] for row in plan["processes"]},
                         {nginx.pid: "named", backend.pid: "peer", **roles})
        self.assertRegex(pythia("attach", *flags).stdout, r"(?s)SSL_read.*the same +as \d+")

    def test_run_starts_nothing(self):
        started = self.scratch / "started"
        script = self.write("script", f"#!/bin/sh\ntouch {started}\n")
        script.chmod(0o755)
        [process] = pythia_json("run", "--dry-run", "--", script)["processes"]
        self.assertEqual((process["executable"], process["library"]["how"]), ("/bin/sh", "preload"))
        self.assertIn("accept4", [hook["name"] for hook in process["hooks"]])
        self.assertFalse(started.exists())
        self.assertIn("the SDK's own", pythia("run", "--dry-run", PROGRAMS / "shop").stdout)

    def test_refusals(self):
        for arguments, reason in (
            (["run", BUILD / "tests" / "checkup" / "patient_static"], "linked statically"),
            (["run", "no-such-program"], "was not found"),
            (["run", "--audit-log", self.scratch / "no" / "such", "true"], "cannot write"),
            (["attach", BEYOND_ANY_PID], "There is no process"),
        ):
            with self.subTest(reason):
                done = pythia(arguments[0], "--dry-run", *arguments[1:], status=1)
                self.assertIn(reason, done.stdout)


if __name__ == "__main__":
    harness.main()
