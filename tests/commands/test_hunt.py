"""--slower-than: rare stalls, each named from its one occurrence.

A busy machine adds stalls of its own, so the tests look for what they have planted."""

import itertools
import json
import re
import signal
import socket
import time

import ebpf
import harness
from harness import BUILD
from live import UNLIMITED
from markers import WORD, found_in
from processes import mappings_of, read_memory
from servers import PROGRAMS, RedisCase, connect, exchange, free_port, read_traces, redis, stack_of
from waiting import wait_until

HICCUPS = BUILD / "bench" / "hiccups"
HUNT = "--slower-than", "100ms"
STALL_US = 200_000


def get(connection, key="key"):
    exchange(connection, f"GET {key}\n".encode(), lambda reply: reply == b"+OK\r\n")


def ask_secretly(connection):
    exchange(connection, f"{WORD} key\n".encode(), lambda reply: reply == b"+OK\r\n")


def agent_data_of(pid):
    """libpythia's zeroed variables, which follow the writable mapping of its file."""
    mappings = mappings_of(pid)
    data = next(i for i, (_, _, permissions, name) in enumerate(mappings)
                if permissions == "rw-p" and "libpythia" in name)
    return read_memory(pid, *mappings[data + 1][:2])


def stalls_of(report, *signs):
    return [each for each in report["findings"]
            if each["kind"] == "stall" and (not signs or each["sign"] in signs)]


class Hunt(RedisCase):
    def serve_hiccups(self, mode, program=HICCUPS):
        self.port = free_port()
        return self.serve(program, self.port, mode, port=self.port).pid

    def client(self, ask=get):
        connection = self.enterContext(connect(self.port))
        for _ in range(5):
            ask(connection)
        return connection

    def only(self, report, sign, function):
        found = [each for each in stalls_of(report, sign) if function in each["stack"]]
        self.assertEqual(len(found), 1, json.dumps(stalls_of(report), indent=1))
        return found[0]

    def check_stall(self, report, sign, function, wait):
        finding = self.only(report, sign, function)
        self.assertEqual((finding["operation"], finding["wait"]), (function, wait))
        self.assertGreater(finding["longest_us"], 0.95 * STALL_US)
        return finding

    def test_each_stall_of_a_busy_loop_is_named_with_its_victims(self):
        saved = self.scratch / "saved.jsonl"
        pid = self.serve_hiccups("loop")
        # So small a budget samples out nearly all requests.
        self.attach(*HUNT, "--budget", "0.01%", "--save", saved, pid)
        self.load(lambda: connect(self.port), lambda connection, _: get(connection), clients=2)
        culprit, victim = self.client(), self.client()
        wait_until(saved.read_text, "a recorded request")
        for key in "reindex", "flush", "expire", "flush":
            culprit.sendall(f"GET {key}\n".encode())
            get(victim)
            self.assertEqual(culprit.recv(5), b"+OK\r\n")
            for _ in range(20):
                get(culprit)
        self.wait_for_all(*(f"queued behind .* in {function}" for function in
                            ("rebuild_index", "flush_journal", "expire_sessions")))
        report = self.interrupt()

        rebuild = self.check_stall(report, "slow_request", "rebuild_index", "cpu")
        flush = self.check_stall(report, "slow_request", "flush_journal", "sleep")
        expiry = self.check_stall(report, "outside_request", "expire_sessions", "cpu")
        self.assertEqual([each["count"] for each in (rebuild, flush, expiry)], [1, 2, 1])
        self.assertEqual([each["group"] for each in (rebuild, expiry)], ["hiccups GET", None])
        self.assertEqual(rebuild["stack"][0], "GET")
        self.assertEqual(expiry["stack"], ["main", "run_loop", "expire_sessions"])
        self.assertEqual((flush["within"], flush["file"][-9:]), ("usleep", "hiccups.c"))
        self.assertEqual({event["request"] for event in flush["lead_up"]}, {"GET"})
        self.assertIn("outside any request", expiry["summary"])

        victims = self.only(report, "queued_behind", "rebuild_index")
        self.assertEqual((victims["blocked_by"]["tid"], victims["blocked_by"]["request"],
                          victims["blocked_by"]["trace_id"]), (pid, "GET", rebuild["examples"][0]))
        self.assertGreater(report["findings"].index(victims), report["findings"].index(rebuild))
        self.assertGreater(report["groups"][0]["max_us"], 0.95 * STALL_US)

        traces = read_traces(saved)
        for finding in rebuild, flush, expiry, victims:
            spans = traces[int(finding["examples"][0], 16)]
            self.assertIn(finding["operation"],
                          [stack_of(span, spans)[-1] for span in spans.values()])
        self.assertEqual(len(traces), report["traces"])

    def test_gets_queue_behind_another_clients_command_in_redis(self):
        self.attach(*HUNT, self.serve_redis().pid)
        self.load(lambda: connect(self.port),
                  lambda connection, _: redis(connection, "GET", "absent"), clients=2)
        other = self.client(lambda connection: redis(connection, "PING"))
        script = ("local t = redis.call('TIME') local stop = t[1] * 1e6 + t[2] + 4e5 repeat "
                  "for i = 1, 1e6 do end t = redis.call('TIME') until t[1] * 1e6 + t[2] > stop")
        redis(other, "DEBUG", "SLEEP", "0.3")
        self.wait_for("GET request.* queued behind a request of type DEBUG")
        redis(other, "EVAL", script, "0")
        self.wait_for("GET request.* queued behind a request of type EVAL")
        report = self.interrupt()

        victims = self.only(report, "queued_behind", "debugCommand")
        self.assertEqual((victims["group"], victims["operation"], victims["wait"]),
                         ("redis-server GET", "debugCommand", "sleep"))
        self.assertEqual(victims["blocked_by"]["request"], "DEBUG")
        self.assertGreater(victims["longest_us"], STALL_US)
        self.assertEqual(self.only(report, "slow_request", "debugCommand")["group"],
                         "redis-server DEBUG")

    def test_threads_that_serve_a_connection_each(self):
        self.attach(*HUNT, self.serve_hiccups("threads"))
        self.client()  # its thread waits for it throughout
        client = self.client()
        for key in "post", "quote", "hook", "grow", "flush":
            get(client, key)
        self.wait_for("flush_journal")
        report = self.interrupt()

        self.check_stall(report, "slow_request", "flush_journal", "sleep")
        self.assertIn(self.only(report, "slow_request", "grow_arena")["wait"],
                      ("page_fault", "cpu"))
        for function in "post_entry", "quote_rate":
            holder = self.check_stall(report, "slow_request", function, "lock")["blocked_by"]
            self.assertEqual((holder["name"], holder["operation"]), ("auditor", "audit_ledger"))
        hook = self.check_stall(report, "slow_request", "run_hook", "lock")
        self.assertIn("waiting for a child process in run_hook", hook["summary"])
        self.assertIn("the child process of run_hook", hook["next_step"])

    def test_a_parent_that_may_not_be_stopped_is_named_despite_frame_pointers(self):
        self.attach(*HUNT, self.serve_hiccups("threads", PROGRAMS / "hiccups_framed"))
        self.client()  # a stop of the parent could interrupt its thread
        get(self.client(), "hook")
        self.wait_for("waiting for a child process")
        self.check_stall(self.interrupt(), "slow_request", "run_hook", "lock")

    def test_a_long_fork_is_named_although_it_locks_the_memory(self):
        pid = self.serve_hiccups("loop")
        client = self.client()
        get(client, "cache")
        self.attach("--slower-than", "4ms", pid)
        for _ in range(5):
            get(client)
        get(client, "snapshot")
        self.wait_for(r"outside any request .* in take_snapshot \(fork\)")
        self.assertEqual(self.only(self.interrupt(), "outside_request", "take_snapshot")["stack"],
                         ["main", "run_loop", "take_snapshot"])

    def test_a_lone_outlier_is_explained_by_a_hunt_or_suggests_one(self):
        pid = self.serve_hiccups("threads")
        for flags in (), HUNT:
            self.attach(*flags, *UNLIMITED, pid)
            client = self.client()
            for key in ["key"] * 50 + ["flush", "key"]:
                get(client, key)
            warnings = [each for each in self.interrupt()["warnings"]
                        if re.search(r"took (\d{3} ms|[\d.]+ s) .* too rare", each)]
            self.assertEqual(bool(warnings), not flags, warnings)
            self.assertTrue(all("--slower-than 10" in each for each in warnings), warnings)

    def test_the_copies_of_a_loops_stack_are_wiped_and_made_anew(self):
        pid = self.serve_hiccups("loop")
        for _ in range(2):
            self.attach(*HUNT, pid)
            get(self.client(lambda client: get(client, WORD)), "expire")
            self.wait_for("outside any request .* in expire_sessions")
            self.assertEqual(found_in(agent_data_of(pid)), set())
            self.interrupt()

        # Nobody unwinds these.
        self.attach(*HUNT, pid)
        self.process.send_signal(signal.SIGSTOP)
        self.client(lambda client: get(client, WORD))
        self.process.kill()
        self.process.wait()
        self.assertEqual(found_in(agent_data_of(pid)), {"word"})
        harness.pythia("detach", pid)
        self.assertEqual(found_in(agent_data_of(pid)), set())

    def check_no_values(self, *flags):
        """A request's first word is its type, which a stall names in many places."""
        pid = self.serve_hiccups("loop")
        files = {flag: self.scratch / flag for flag in ("--save", "--html", "--audit-log")}
        for privacy, expected in ((), {"word"}), (["--no-values"], set()):
            self.attach(*HUNT, *flags, *privacy, *itertools.chain(*files.items()), pid)
            culprit, victim = (self.client(ask_secretly) for _ in range(2))
            culprit.sendall(f"{WORD} flush\n".encode())
            ask_secretly(victim)
            ask_secretly(victim)
            self.wait_for("in flush_journal")
            report = self.interrupt()
            self.assertTrue(self.only(report, "slow_request", "flush_journal")["lead_up"])
            for output in (json.dumps(report), self.log, files["--save"].read_bytes(),
                           files["--html"].read_bytes()):
                self.assertEqual(found_in(output), expected)
        self.assertEqual(found_in(files["--audit-log"].read_bytes()), set())

    def test_no_values_hides_the_types_of_stalls(self):
        self.check_no_values()

    @ebpf.needed
    def test_no_values_hides_them_without_injection_too(self):
        self.check_no_values("--no-inject")

    def test_many_short_requests_make_a_long_turn_on_a_unix_socket(self):
        path = self.scratch / "socket"
        pid = self.serve(HICCUPS, path, "loop").pid
        wait_until(path.exists, "the socket")
        self.attach(*HUNT, pid)
        clients = [self.enterContext(socket.socket(socket.AF_UNIX)) for _ in range(61)]
        for client in clients:
            client.connect(str(path))
            get(client)
        # The first keeps the loop busy until the others have all been sent.
        clients[0].sendall(b"GET flush\n")
        for client in clients[1:]:
            client.sendall(b"GET chore\n")
        # A request is put down to the longer of the two, so only the later ones are the chores'.
        for client in clients:
            self.assertEqual(client.recv(5), b"+OK\r\n")
        self.wait_for_all("event loop took .* over several requests, sleeping in do_chore",
                          "queued behind many others")
        self.assertGreater(self.only(self.interrupt(), "queued_behind", "do_chore")["count"], 10)

    def test_requests_of_the_sdk_under_run(self):
        self.port = free_port()
        self.start(*HUNT, "--", f"{HICCUPS}_sdk", self.port, "threads")
        get(self.client(), "flush")
        self.wait_for("flush_journal")
        report = self.interrupt()
        finding = self.check_stall(report, "slow_request", "flush_journal", "sleep")
        self.assertEqual((finding["group"], finding["count"]), ("hiccups_sdk GET", 1))

    def test_the_loop_skips_to_the_functions_that_the_hunt_has_seen(self):
        self.attach("--slower-than", "4ms", self.serve_hiccups("threads"))
        self.load(lambda: connect(self.port),
                  lambda connection, number: get(connection, "key" if number % 5 else "chore"))
        self.wait_for("starting from the stacks that the hunt has sampled")
        self.wait_for("cycle .* that led to [1-9]")

    def test_waiting_for_clients_is_no_stall(self):
        servers = [(self.serve_hiccups(mode), self.port) for mode in ("loop", "threads", "pool")]
        self.attach("--slower-than", "400ms", *(pid for pid, _ in servers))
        for _, self.port in servers:
            self.client().close()  # a pool's thread then waits for its next job
        clients = [self.client() for _, self.port in servers]
        time.sleep(1)  # the idleness is the point
        for client in clients:
            get(client)
        self.assertEqual([each["summary"] for each in stalls_of(self.interrupt())
                          if each["wait"] != "runqueue"], [])

    def test_a_request_that_the_end_of_the_run_cuts_off_is_no_anomaly(self):
        saved = self.scratch / "saved.jsonl"
        self.attach("--save", saved, self.serve_hiccups("threads"))
        for key in "flush", "flush chore":  # out of step, so that some are always under way
            self.load(lambda: connect(self.port), lambda client, _, key=key: get(client, key), 4)
        wait_until(lambda: len(read_traces(saved)) >= 24, "two dozen requests")
        self.stop()
        report = harness.pythia_json("anomalies", saved)
        self.assertIn("that the end of the run had cut off", " ".join(report["warnings"]))
        self.assertNotIn("unfinished", [flow["clue"] for flow in report["flows"]])

    def test_a_threshold_needs_a_unit_and_some_length(self):
        for value in "100", "10us":
            self.assertIn("at least 1ms",
                          harness.pythia("run", "--slower-than", value, "true", status=2).stderr)


if __name__ == "__main__":
    harness.main()
