"""Queries at the functions of programs that nobody instrumented."""

import json
import subprocess
import sys

import harness
from harness import pythia
from servers import PROGRAMS, RedisCase, ServerCase, code_of, connect, exchange, get_price, redis
from waiting import wait_until


def ask(text):
    done = pythia("query", text, "--json", "--", PROGRAMS / "counted")
    return json.loads(done.stdout)["rows"]


class Functions(harness.TestCase):
    def test_arguments_and_results_have_their_types(self):
        self.assertEqual(ask("From s In scale Select s.amount, s.offset, s.arg0, s.return"),
                         [[amount, 200, amount, 2 * amount + 200] for amount in range(-2, 3)])

    def test_every_call_of_a_recursion_counts(self):
        text = "From f In fibonacci Where f.duration >= 0 Select COUNT, MAX(f.return)"
        self.assertEqual(ask(text), [[21891, 6765]])

    def test_a_program_that_cannot_be_stopped_at_first_waits_for_its_patches(self):
        text = "From c In count_me Select COUNT"
        done = pythia("query", text, "--json", "--", PROGRAMS / "unstoppable")
        self.assertEqual(json.loads(done.stdout)["rows"], [[10]])

    def test_a_program_does_not_start_on_the_greeting_of_an_earlier_one(self):
        text = "From c In count_me Select COUNT"
        done = pythia("query", text, "--json", "--", PROGRAMS / "latecomer")
        self.assertEqual(json.loads(done.stdout)["rows"], [[10]])

    def test_a_call_that_never_returns_has_no_result(self):
        self.assertEqual(ask("From g In give_up Select g.code, g.return"), [[0, 1], [1, None]])

    def test_baggage_goes_into_threads_and_children(self):
        self.assertEqual(ask("""From w In write_rows Join j In MostRecent(run_job) On j -> w
                                GroupBy j.job Select j.job, SUM(w.rows)"""), [[1, 1111], [2, 2222]])

    def test_it_comes_back_from_threads_and_counts_once(self):
        self.assertEqual(ask("""From f In finish_job Join w In write_rows On w -> f
                                Select SUM(w.rows)"""), [[111 + 333]])

    def test_threads_that_run_side_by_side_do_not_join(self):
        self.assertEqual(ask("""From b In write_rows Join a In write_rows On a -> b
                                Where b.rows = 1 Or b.rows = 10 Select a.rows, b.rows"""),
                         [[100, 1], [100, 10]])

    def test_a_function_counts_although_its_first_call_is_probed(self):
        done = pythia("run", "--json", "--probe-calls-in", "sign", "--query",
                      "From s In sign Select COUNT", "--", PROGRAMS / "counted")
        self.assertEqual(json.loads(done.stdout)["queries"][0]["rows"], [[1]])

    def test_a_library_function_counts_only_by_its_exact_name(self):
        self.assertEqual(ask('From w In "wai*" Select COUNT'), [[0]])
        self.assertEqual(ask("From w In wait Select COUNT"), [[2]])

    def test_the_code_that_starts_every_program_is_not_its_own(self):
        self.assertEqual(ask('From f In "frame_dumm?", "_star?" Select COUNT'), [[0]])
        listed = pythia("points", "--", PROGRAMS / "counted").stdout
        self.assertIn("fibonacci", listed)
        self.assertNotIn("frame_dummy", listed)

    def test_a_function_that_is_hooked_already_is_said_to_be_missed(self):
        done = pythia("query", "From f In fork Select COUNT", "--", PROGRAMS / "counted")
        self.assertIn("miss the calls of 1 function, such as fork", done.stderr)

    def test_hazards_give_the_same_results_with_advice_at_every_function(self):
        text = """From f In "*" Join g In MostRecent("*") On g -> f GroupBy f.tracepoint
                  Select f.tracepoint, COUNT, MAX(f.duration / 3), MIN(f.return), MAX(g.arg0)"""
        programs = sorted(PROGRAMS.glob("hazards-*-O?"))
        if not programs:
            self.skipTest("the hazards are built on x86-64, with gcc or clang")
        for program in programs:
            with self.subTest(program.name):
                command = [program, f"{program}.so"]
                alone = subprocess.run(command, capture_output=True, text=True, check=True)
                done = pythia("run", "--json", "--budget", "none", "--request", "case_*",
                              "--probe-calls-in", "*", "--query", text, "--", *command)
                self.assertIn(alone.stderr, done.stderr)
                counts = {row[0]: row[1] for row in json.loads(done.stdout)["queries"][0]["rows"]}
                self.assertEqual(counts["landmark"], int(alone.stderr.split()[0]))


class LoadedLater(ServerCase):
    def test_a_function_counts_once_its_library_is_there(self):
        script = """if True:
            import ctypes, time
            time.sleep(0.3)
            library = ctypes.CDLL("libsqlite3.so.0")
            while True:
                library.sqlite3_sleep(10)"""
        self.start("From z In sqlite3_sleep Select COUNT", "--", sys.executable, "-S", "-c",
                   script, command="query",
                   form=("--format", "jsonl"))
        wait_until(lambda: self.report.exists() and "COUNT" in self.report.read_text(), "a call")


class Redis(RedisCase):
    def send_commands(self):
        with connect(self.port) as connection:
            for number in range(700):
                redis(connection, "get", f"absent:{number}")
            for number in range(300):
                redis(connection, "exists", "a", "b", "c")
            pipeline = b"get absent\r\nexists a b c\r\n" * 50
            exchange(connection, pipeline, lambda reply: reply.count(b"\n") == 100)

    def test_calls_are_counted_exactly_and_by_the_command_that_caused_them(self):
        server = self.serve_redis()
        before = code_of(server.pid)
        self.attach(server.pid, "--query", "From g In getCommand Select COUNT", "--query",
                    """From l In lookupKey Join c In MostRecent(getCommand, existsCommand) On c -> l
                       GroupBy c.tracepoint Select c.tracepoint, COUNT""")
        self.send_commands()
        counts, lookups = (each["rows"] for each in self.interrupt()["queries"])
        self.assertEqual(counts, [[750]])
        self.assertEqual(lookups, [["existsCommand", 3 * 350], ["getCommand", 750]])
        self.assertEqual(code_of(server.pid), before)

    def test_a_pattern_for_too_many_functions_is_told_the_limit(self):
        done = pythia("query", 'From f In "*" Select COUNT', "--duration", "100ms",
                      "--pid", self.serve_redis().pid)
        self.assertRegex(done.stderr, "miss the calls of .* at most 4,096")

    def test_a_request_is_a_point_named_after_its_type(self):
        server = self.serve_redis()
        self.start("""From r In GET, EXISTS GroupBy r.tracepoint
                      Select r.tracepoint, COUNT(r.duration)""", "--pid", server.pid,
                   command="query")
        self.wait_for("^attached")
        with connect(self.port) as connection:
            for command in ["get"] * 40 + ["exists"] * 20:
                redis(connection, command, "absent")
        self.assertEqual(self.interrupt()["rows"], [["EXISTS", 20], ["GET", 40]])


class AcrossProcesses(ServerCase):
    def test_baggage_follows_a_request_through_a_proxy_and_back(self):
        backend, _, backend_port = self.serve_backend()
        nginx, port = self.serve_nginx(backend_port)
        self.attach(nginx.pid, backend.pid, "--query",
                    """From d In apply_discounts Join r In First("GET *") On r -> d
                       GroupBy r.service Select r.service, SUM(d.items)""", "--query",
                    """From h In ngx_http_send_header Join d In apply_discounts On d -> h
                       GroupBy d.items Select d.items, COUNT""")
        connections = [self.enterContext(connect(port)) for _ in range(4)]
        for number in range(200):
            get_price(connections[number % 4], number + 1, 1 + number % 2)
        onward, back = (each["rows"] for each in self.interrupt()["queries"])
        self.assertEqual(onward, [["nginx", 300]])
        self.assertEqual(back, [[1, 100], [2, 100]])


if __name__ == "__main__":
    harness.main()
