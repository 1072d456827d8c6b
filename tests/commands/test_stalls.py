"""Requests that never end, and things that only look like them.

A stall takes seconds to tell, so each test plants many at once."""

import ctypes
import struct
from pathlib import Path

import harness
from processes import state_of
from servers import PROGRAMS, ServerCase, connect, exchange, free_port
from waiting import wait_until

STUCK = PROGRAMS / "stuck"
SOURCE = (Path(__file__).parent / "programs" / "stuck.c").read_text().splitlines()


def has_debug_registers():
    """Asks perf_event_open for a breakpoint, as Pythia does."""
    breakpoint_type, on_execution, user_only = 5, 4, 0x60
    event = struct.pack("IIQQQQQIIQQ", breakpoint_type, 72, 0, 0, 0, 0, user_only, 0, on_execution,
                        4096, 8)
    libc = ctypes.CDLL(None)
    fd = libc.syscall(298, event, 0, -1, -1, 0)
    return fd >= 0 and libc.close(fd) == 0


def stalls_of(report):
    return {(each["service"], each["operation"]): each for each in report["findings"]
            if each["kind"] == "stall"}


class Stalls(ServerCase):
    def serve_as(self, name, mode):
        """Under a name of its own, which is its service's."""
        port = free_port()
        program = self.write(name, STUCK.read_bytes())
        program.chmod(0o755)
        return self.serve(program, port, mode, port=port).pid, port

    def send(self, port, request):
        """On a connection of its own, which stays open."""
        connection = self.enterContext(connect(port))
        connection.sendall(request.encode())
        return connection

    def order(self, connection, _=None, word="nothing"):
        exchange(connection, f"ORDER {word}\n".encode(), lambda reply: reply == b"ok\n")

    def warm_up(self, port, requests=20):
        with connect(port) as connection:
            for _ in range(requests):
                self.order(connection)

    def check_source(self, finding, text):
        self.assertEqual(Path(finding["file"]).name, "stuck.c")
        self.assertIn(text, SOURCE[finding["line"] - 1])

    def test_waits_are_named_and_told_from_those_by_design(self):
        pid, port = self.serve_as("bank", "threads")
        holder_pid, holder_port = self.serve_as("vault", "threads")
        self.attach(pid, holder_pid)
        self.warm_up(port)
        self.warm_up(holder_port)
        for request in "news\n", "stream\n", "half of a requ":
            self.send(port, f"ORDER {request}")
        for word in "debit", "credit", "peer", "peer", "peer":
            self.send(port, f"ORDER {word}\n")
        for _ in range(3):
            self.send(holder_port, "ORDER locked\n")
        self.wait_for_all("bank's transfer.* that is the finding", "bank's ask_peer",
                          "vault's await_flag", "vault's with_accounts")
        report = self.interrupt()
        stalls = stalls_of(report)
        self.assertEqual(report["verdict"], "found")
        self.assertCountEqual(stalls, [("bank", "transfer"), ("bank", "ask_peer"),
                                       ("vault", "await_flag"), ("vault", "with_accounts")])

        deadlock = stalls["bank", "transfer"]
        self.assertEqual((deadlock["wait"], deadlock["within"], deadlock["group"]),
                         ("lock", "pthread_mutex_lock", "bank ORDER"))
        self.assertEqual(deadlock["stack"][:3], ["ORDER", "serve_connection", "serve_request"])
        self.check_source(deadlock, "pthread_mutex_lock(second)")
        self.assertEqual((deadlock["blocked_by"]["pid"], deadlock["blocked_by"]["wait"]),
                         (pid, "lock"))
        self.assertIn("deadlock", deadlock["next_step"])

        peer = stalls["bank", "ask_peer"]
        self.assertEqual((peer["wait"], peer["system_call"]), ("network", "read"))
        self.assertGreater(peer["thread_count"], 1)

        holder, victims = stalls["vault", "await_flag"], stalls["vault", "with_accounts"]
        self.assertEqual((holder["wait"], holder["within"]), ("sleep", "usleep"))
        self.assertEqual(victims["blocked_by"]["tid"], holder["tid"])
        self.assertEqual([victims["blocked_by"]["trace_id"]], holder["examples"])
        self.assertEqual(report["findings"].index(victims), len(stalls) - 1)

    def test_loops_are_named_though_sampled_out_or_in_the_only_thread(self):
        pid, port = self.serve_as("pool", "threads")
        loop_pid, loop_port = self.serve_as("loop", "loop")
        self.attach("--budget", "1KB/s", pid, loop_pid)
        self.send(loop_port, "ORDER rehash\n")
        self.warm_up(port, 20000)
        self.send(port, "ORDER converge\n")
        self.wait_for_all("pool's converge.* that is the finding", "loop's .* that is the finding")
        stalls = stalls_of(self.interrupt())

        helper = "rehash" if has_debug_registers() else "digest"
        self.assertCountEqual(stalls, [("pool", "converge"), ("loop", helper)])
        finding = stalls["pool", "converge"]
        self.assertEqual((finding["wait"], finding["group"], finding["sign"]),
                         ("cpu", "pool ORDER", "in_request"))
        self.assertEqual(finding["examples"], [])

    def test_threads_that_spun_before_the_attach(self):
        dead_pid, dead_port = self.serve_as("dead", "loop")
        pid, port = self.serve_as("compacting", "threads")
        polling_pid, _ = self.serve_as("polling", "polling")
        batch = self.serve(STUCK, "batch")
        self.send(dead_port, "ORDER converge\n")
        self.order(self.enterContext(connect(port)), word="compact")
        wait_until(lambda: state_of(dead_pid) == "R", "the loop")
        self.attach(polling_pid, batch.pid, dead_pid, pid)
        self.load(lambda: connect(port), self.order, pause_s=0.002)
        self.wait_for_all("dead's converge.* that is the finding", "compact.* background work$")
        report = self.interrupt()

        self.assertCountEqual(stalls_of(report), [("dead", "converge"), ("compacting", "compact")])
        first, *_, last = report["findings"]
        self.assertEqual((first["operation"], first["wait"], first["sign"], first["group"]),
                         ("converge", "cpu", "no_answers", None))
        self.assertEqual((last["operation"], last["sign"]), ("compact", "alone"))

    def test_the_sdk_under_run_and_a_request_that_ends_after_all(self):
        port, other_port = free_port(), free_port()
        script = f'"$0" {port} threads & "$1" {other_port} threads'
        self.start("--", "sh", "-c", script, PROGRAMS / "stuck_sdk", STUCK)
        self.warm_up(port)
        self.warm_up(other_port)
        self.send(port, "ORDER flag\n")
        self.send(other_port, "ORDER flag\n")
        self.wait_for_all("stuck_sdk's await_flag.* that is the finding", "stuck's await_flag")
        self.send(other_port, "ORDER release\n")
        self.wait_for("stuck's await_flag is not stuck after all")
        report = self.interrupt()

        self.assertCountEqual(stalls_of(report), [("stuck_sdk", "await_flag")])
        first = report["findings"][0]
        self.assertEqual((first["kind"], first["group"], len(first["examples"])),
                         ("stall", "stuck_sdk order", 1))


if __name__ == "__main__":
    harness.main()
