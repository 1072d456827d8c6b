"""`pythia attach` on Debian's own servers."""

import os
import signal
import unittest
from pathlib import Path

import harness
from harness import pythia
from live import UNLIMITED
from servers import (PROGRAMS, RedisCase, ServerCase, code_of, connect, exchange, free_port,
                     read_traces, redis)
from waiting import wait_until


class Redis(RedisCase):
    def get_or_keys(self, connection, number):
        if number % 100:
            self.assertEqual(redis(connection, "get", "absent"), b"$-1\r\n")
        else:
            self.assertEqual(redis(connection, "keys", "absent*"), b"*0\r\n")

    def find_keys(self, server, *flags):
        self.load(lambda: connect(self.port), self.get_or_keys, pause_s=0.001)
        before = code_of(server.pid)
        self.attach(server.pid, *flags)
        self.assertNotEqual(code_of(server.pid), before)
        self.wait_for("KEYS: .* that is the finding")
        report = self.interrupt()
        self.assertEqual(code_of(server.pid), before)

        [finding, *_] = [each for each in report["findings"] if "KEYS" in each["group"]]
        self.assertIn("keysCommand", finding["stack"], self.log)
        loop = report["instrumentation"]
        self.assertLess(loop["peak_enabled"], loop["available"] / 100)

    def test_the_slow_command_is_named(self):
        self.find_keys(self.serve_redis())

    def test_also_with_no_budget_to_silence_its_hot_loop(self):
        self.find_keys(self.serve_redis(), *UNLIMITED)

    @unittest.skipUnless(os.geteuid() == 0, "only root can read a seccomp filter")
    def test_also_under_the_restrictions_of_its_unit_file(self):
        self.find_keys(self.serve_redis(PROGRAMS / "confine"))

    def test_a_flood_is_sampled_and_the_rare_command_in_it_is_not(self):
        saved = self.write("saved.jsonl", "")
        self.attach(self.serve_redis().pid, "--budget", "0.1%", "--save", saved)
        connection = self.enterContext(connect(self.port))

        def flood():
            for _ in range(500):
                redis(connection, "get", "absent")
        wait_until(lambda: flood() or "ot=th:" in saved.read_text(), "a sampled request")
        for _ in range(8):
            redis(connection, "exists", "absent")
            flood()
        counts = {group["name"]: group["count"] for group in self.interrupt()["groups"]}
        self.assertEqual(counts["redis-server EXISTS"], 8)

    def test_after_a_kill_it_serves_on_and_can_be_attached_again(self):
        server = self.serve_redis()
        self.load(lambda: connect(self.port), self.get_or_keys, pause_s=0.001)
        before = code_of(server.pid)
        self.attach(server.pid, "--probe", "*Command", "--probe-calls-in", "call")
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()
        self.assertNotEqual(code_of(server.pid), before)

        saved = self.scratch / "saved.jsonl"
        self.attach(server.pid, "--save", saved)
        wait_until(lambda: read_traces(saved), "a request")
        self.interrupt()
        self.assertEqual(code_of(server.pid), before)

    def test_a_second_pythia_is_refused(self):
        server = self.serve_redis()
        self.attach(server.pid)
        patched = code_of(server.pid)
        self.assertIn("another", pythia("attach", server.pid, status=1).stderr.lower())
        self.assertEqual(code_of(server.pid), patched)

    def test_it_ends_with_its_target(self):
        server = self.serve_redis()
        self.attach(server.pid)
        server.terminate()
        self.assertEqual(self.process.wait(), 0)


class Memcached(ServerCase):
    def test_a_request_without_a_reply_does_not_swallow_the_next(self):
        port = free_port()
        server = self.serve("memcached", "-u", "nobody", "-l", "127.0.0.1", "-p", port, port=port)
        self.attach(server.pid)

        def ask(connection, request):
            return exchange(connection, request, lambda reply: reply.endswith(b"END\r\n"))
        with connect(port) as connection, connect(port) as other:
            ask(connection, b"get key\r\n")
            for number in range(10):
                connection.sendall(b"set key 0 0 1 noreply\r\n%d\r\n" % number)
                wait_until(lambda: b"%d\r\nEND" % number in ask(other, b"gets key\r\n"), "the set")
                ask(connection, b"get key\r\n")
        counts = {group["name"]: group["count"] for group in self.interrupt()["groups"]}
        self.assertEqual((counts["memcached set"], counts["memcached get"]), (10, 11))


class Unstoppable(ServerCase):
    def test_attached_means_patched_although_the_first_stop_fails(self):
        pid = self.serve(PROGRAMS / "unstoppable", "stay").pid
        wait_until(lambda: len(os.listdir(f"/proc/{pid}/task")) > 1, "its second thread")
        before = code_of(pid)
        self.attach(pid)
        self.assertNotEqual(code_of(pid), before)


class Locker(ServerCase):
    def test_a_wait_in_another_epoll_set_is_traced_to_the_programs_own_line(self):
        port = free_port()
        server = self.serve(PROGRAMS / "locker", port, port=port)

        def update(connection, number):
            exchange(connection, b"UPDATE %d" % (number % 10), bool)
        self.load(lambda: connect(port), update, pause_s=0.001)
        self.attach(server.pid)
        self.wait_for("(acquire|epoll_wait).* that is the finding")

        finding = self.interrupt()["findings"][0]
        self.assertEqual(finding["stack"], ["UPDATE", "serve", "acquire"], self.log)
        self.assertRegex(finding["file"], r"locker\.c$")
        lines = (Path(__file__).parent / "programs" / "locker.c").read_text().splitlines()
        self.assertIn("the contended call", lines[finding["line"] - 1])


if __name__ == "__main__":
    harness.main()
