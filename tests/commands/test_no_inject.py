"""--no-inject: diagnosis from the kernel alone, of programs that cannot take the agent."""

import json
import re
import socket
import subprocess
from pathlib import Path

import ebpf
import harness
import planted_causes
from harness import PYTHIA, pythia
from live import UNLIMITED
from processes import maps_of
from servers import (LOOPBACK, PROGRAMS, ServerCase, code_of, connect, duration_ns, exchange,
                     free_port, get_price, read_traces, stack_of)
from waiting import GIVE_UP_S, wait_until

OUTSIDE = "--no-inject", *UNLIMITED
BLATANT = {"share": 0.15, "size_ms": 30, "requests_per_s": 60}
THINKING_NS = 30_000_000
# Each of these would show that Pythia had touched a process.
TOUCHING = "ptrace,process_vm_writev,kill,tkill,tgkill,pidfd_send_signal"


def ask(connection, line):
    exchange(connection, line.encode() + b"\n", lambda reply: reply.endswith(b"\n"))


class Usage(ServerCase):
    def test_flags_that_need_code_in_the_process_are_refused(self):
        for flag in "--probe", "--probe-calls-in", "--request", "--query", "--spread-to":
            said = pythia("run", "--no-inject", flag, "x", "--", "true", status=2).stderr
            self.assertIn(f"{flag} needs code in the process", said)
        config = self.write("config.yaml", "ban: ['kernel:*']\n")
        said = pythia("run", "--no-inject", "--config", config, "--", "true", status=1).stderr
        self.assertIn("bans the kernel's points", said)

    def test_a_refusal_and_the_doctor_offer_it(self):
        port = free_port()
        pid = self.serve(PROGRAMS / "styles", port, "poll", port=port).pid
        self.assertRegex(pythia("attach", pid, status=1).stderr, "statically.*--no-inject")
        self.assertIn(f"`pythia attach --no-inject {pid}`", pythia("doctor", pid).stdout)

    def test_without_the_privilege_no_program_is_started(self):
        launcher = [] if ebpf.refusal() else ebpf.WITHOUT_PRIVILEGE
        started = self.scratch / "started"
        done = subprocess.run([*launcher, PYTHIA, "run", "--no-inject", "--", "touch", started],
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "--no-inject needs eBPF: .*(CAP_BPF|BTF)")
        self.assertFalse(started.exists())


@ebpf.needed
class Planted(ServerCase):
    def stage(self, cause, server):
        return planted_causes.stage(self, cause, server, **BLATANT)

    def diagnose(self, stage):
        self.attach(*OUTSIDE, stage.pid)
        self.wait_for(rf"{stage.truth.operation} \({stage.truth.wait}\).* that is the finding")
        report = self.interrupt()
        [finding] = [each for each in report["findings"]
                     if each["operation"] == stage.truth.operation]
        self.assertEqual(stage.truth.errors_in({"findings": [finding]}), [], self.log)
        self.assertEqual(report["instrumentation"]["longest_pause_us"], 0)
        return finding

    def test_a_static_server_s_lock_and_its_holder_are_named(self):
        stage = self.stage("lock", "static")
        finding = self.diagnose(stage)
        self.assertEqual(finding["stack"][-4:],
                         ["handle_order", "admit", "authenticate", "lookup_session"])
        self.assertEqual((finding["layer"], finding["cause"]), ("local", "code"))
        # Only a slow call leaves a sample, so their number explains nothing.
        self.assertNotIn("repeat_count", [each["name"] for each in finding["variables"]])

    def test_javascript_is_named_from_the_perf_map(self):
        stage = self.stage("lock", "uninlined")
        stage.load.wait_for_orders(60)  # until then it is interpreted
        finding = self.diagnose(stage)
        self.assertEqual(finding["stack"], ["GET /orders/{id}", "handle_order", "lookup_session"])
        self.assertEqual(Path(finding["file"]).name, "server.js")

    def test_a_loop_in_javascript_is_found_beneath_a_helper_that_has_no_frame(self):
        stage = self.stage("endless_loop", "uninlined")
        self.attach(*OUTSIDE, stage.pid)
        stage.load.wait_for_orders(len(stage.load.order_latencies_s) + 20)
        stage.load.add_endless_order(delay_s=0)
        self.assertIn("resolve_alias", self.wait_for(r"stall .*")[0])


@ebpf.needed
class Styles(ServerCase):
    def setUp(self):
        super().setUp()
        self.saved = self.scratch / "saved.jsonl"
        self.port = free_port()

    def serve_style(self, style):
        port = None if style == "datagrams" else self.port
        return self.serve(PROGRAMS / "styles", self.port, style, port=port).pid

    def connect_datagrams(self):
        wait_until(lambda: f":{self.port:04X} " in Path("/proc/net/udp").read_text(), "the port")
        client = socket.socket(type=socket.SOCK_DGRAM)
        client.settimeout(GIVE_UP_S)
        client.connect((LOOPBACK, self.port))
        return client

    def stacks_of(self, name, least_ns=0):
        return [stack_of(span, spans) for spans in read_traces(self.saved).values()
                for span in spans.values()
                if span["name"].startswith(name) and duration_ns(span) >= least_ns]

    def ask_in_turns(self, connection):
        for _ in range(4):
            ask(connection, "QUICK")
            ask(connection, "SLOW secret")
        ask(connection, "QUICK")

    def assert_slow_ones_sleep_in_think(self):
        sleeps = self.stacks_of("(sleep in", THINKING_NS * 0.9)
        self.assertGreaterEqual(len(sleeps), 2, self.stacks_of(""))
        self.assertEqual({(stack[0], *stack[-3:-1]) for stack in sleeps},
                         {("SLOW", "handle", "think")})

    def test_each_style_of_server_has_its_requests_and_their_functions(self):
        for style in "fork", "pool", "results", "datagrams":
            with self.subTest(style):
                self.port = free_port()
                self.attach(*OUTSIDE, "--save", self.saved, self.serve_style(style))
                is_stream = style != "datagrams"
                with connect(self.port) if is_stream else self.connect_datagrams() as connection:
                    self.ask_in_turns(connection)
                counts = {group["name"]: group["count"] for group in self.interrupt()["groups"]}
                self.assertEqual(counts, {"styles QUICK": 5, "styles SLOW": 4})
                self.assert_slow_ones_sleep_in_think()

    def test_the_process_is_never_traced_stopped_or_changed(self):
        pid = self.serve_style("poll")
        connection = self.enterContext(connect(self.port))  # older than the run
        ask(connection, "SLOW")
        before = maps_of(pid), code_of(pid)
        calls = self.scratch / "calls"
        strace = "strace", "-f", "--seccomp-bpf", "-o", calls, "-e", f"trace=openat,{TOUCHING}"
        # The leak checker cannot work under a tracer.
        launcher = "env", "ASAN_OPTIONS=detect_leaks=0", *strace, "-D"
        self.start(*OUTSIDE, "--save", self.saved, pid, command="attach", launcher=launcher)
        self.wait_for("^attached")
        self.ask_in_turns(connection)
        self.assertEqual((maps_of(pid), code_of(pid)), before)
        self.stop()

        self.assert_slow_ones_sleep_in_think()
        self.assertEqual((maps_of(pid), code_of(pid)), before)
        opened = wait_until(lambda: re.findall(r'/mem", (\w+)', calls.read_text()), "strace")
        self.assertEqual(set(opened), {"O_RDONLY"})
        self.assertNotRegex(calls.read_text(), rf" ({TOUCHING.replace(',', '|')})\(")

    def test_run_passes_on_nothing_and_keeps_no_values(self):
        self.start(*OUTSIDE, "--no-values", "--save", self.saved, "--",
                   "sh", "-c", f"env > {self.scratch}/env; {PROGRAMS}/styles {self.port} poll")
        with connect(self.port) as connection:
            wait_until(lambda: ask(connection, "SLOW secret") or self.saved.exists()
                       and self.stacks_of("think"), "a request")
        report = self.interrupt()
        self.assertEqual([group["name"] for group in report["groups"]],
                         [f"styles port {self.port}"])
        self.assertNotRegex(self.saved.read_text() + json.dumps(report), "SLOW|secret")
        inherited = subprocess.check_output(["sh", "-c", "env"], text=True)
        self.assertEqual((self.scratch / "env").read_text(), inherited)

    def test_a_request_goes_on_in_another_followed_process(self):
        backend, name, port = self.serve_backend()
        nginx, port = self.serve_nginx(port)
        self.attach(*OUTSIDE, "--save", self.saved, nginx.pid, backend.pid)
        with connect(port) as connection:
            for request_id in range(1, 6):
                get_price(connection, request_id, 200)
        self.stop()
        traces = read_traces(self.saved)
        self.assertEqual(set(traces), set(range(1, 6)))
        for spans in traces.values():
            [inner] = [span for span in spans.values()
                       if span["service"] == name and span["name"].startswith("GET")]
            self.assertEqual(stack_of(inner, spans)[-2], f"call {name}")

    def test_one_stall_is_named_with_the_request_that_queued_behind_it(self):
        self.attach(*OUTSIDE, "--slower-than", "15ms", self.serve_style("poll"))
        victim, culprit = (self.enterContext(connect(self.port)) for _ in range(2))
        self.ask_in_turns(victim)
        for _ in range(4):  # on a busy machine, the server may see the two in either order
            culprit.sendall(b"SLOW\n")
            ask(victim, "QUICK")
            culprit.recv(5)
        self.wait_for("queued behind .* think")
        findings = self.interrupt()["findings"]
        signs = {(each["sign"], each["group"], each["wait"]) for each in findings
                 if each["kind"] == "stall" and each["operation"] == "think"}
        self.assertLessEqual({("slow_request", "styles SLOW", "sleep"),
                              ("queued_behind", "styles QUICK", "sleep")}, signs)

    def test_a_request_that_never_ends_is_found(self):
        self.attach(*OUTSIDE, self.serve_style("poll"))
        connection = self.enterContext(connect(self.port))
        for _ in range(9):
            ask(connection, "GET /orders/1")
        connection.sendall(b"GET /orders/2 HANG\n")
        self.wait_for("stall .* hang")
        first = self.interrupt()["findings"][0]
        self.assertEqual((first["kind"], first["operation"], first["wait"]),
                         ("stall", "hang", "lock"))


if __name__ == "__main__":
    harness.main()
