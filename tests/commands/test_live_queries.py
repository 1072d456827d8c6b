"""Queries that run inside programs which use the SDK."""

import csv
import io
import json
import re
import signal
import subprocess

import harness
from harness import BUILD, pythia, pythia_json
from servers import PROGRAMS, ServerCase
from waiting import wait_until

HADOOP = BUILD / "examples" / "hadoop" / "hadoop"
QUERIED = PROGRAMS / "queried"
OVERFLOW = "(overflow)"

BY_HOST = """From incr In DataNodeMetrics.incrBytesRead
GroupBy incr.host
Select incr.host, SUM(incr.delta)"""
BY_CLIENT = """From incr In DataNodeMetrics.incrBytesRead
Join client In First(ClientProtocols) On client -> incr
GroupBy client.procName
Select client.procName, SUM(incr.delta)"""


def ask(text, *command):
    """Returns the rows, and what the program and Pythia said beside them."""
    done = pythia("query", text, "--json", "--", *command)
    return json.loads(done.stdout)["rows"], done.stderr


def flags_for(queries):
    return [word for query in queries for word in ("--query", query)]


def counted_by_clients(output):
    return {name: int(count) for name, count in re.findall(r"(\w+) read (\d+) bytes", output)}


class Hadoop(harness.TestCase):
    def test_the_bytes_of_each_client_are_those_that_it_counted(self):
        rows, said = ask(BY_CLIENT, HADOOP, 3)
        self.assertEqual(len(rows), 5)
        self.assertEqual(dict(rows), counted_by_clients(said))
        self.assertNotIn("warning", said)

    def test_queries_run_beside_each_other_and_the_loop(self):
        by_job = """From job In JobComplete
            Join incr In DataNodeMetrics.incrBytesRead On incr -> job Select SUM(incr.delta)"""
        nearest = BY_CLIENT.replace("First", "MostRecent")
        done = pythia("run", "--json", *flags_for([BY_HOST, BY_CLIENT, by_job, nearest]),
                      "--", HADOOP, 3)
        report, counted = json.loads(done.stdout), counted_by_clients(done.stderr)
        [[_, total]], by_client, [[sorted_bytes]], by_tier = (each["rows"]
                                                              for each in report["queries"])
        self.assertEqual(total, sum(counted.values()))
        self.assertEqual(dict(by_client), counted)
        self.assertEqual(sorted_bytes, counted["MRSORT"])
        self.assertEqual(dict(by_tier)["RegionServer"], counted["HGET"] + counted["HSCAN"])
        self.assertGreater(report["traces"], 300)

    def test_the_streamed_rows_add_up_to_the_total(self):
        done = pythia("query", BY_CLIENT, "--format", "csv", "--", HADOOP, 3)
        header, *rows = csv.reader(io.StringIO(done.stdout))
        self.assertEqual(header, ["time", "client.procName", "SUM(incr.delta)"])
        totals = dict.fromkeys(counted_by_clients(done.stderr), 0)
        for _, client, count in rows:
            totals[client] += int(count)
        self.assertEqual(totals, counted_by_clients(done.stderr))

    def test_a_misspelt_name_gets_a_suggestion(self):
        rows, said = ask("From c In ClientProtocol Select c.host", HADOOP, 1)
        self.assertEqual(rows, [])
        self.assertRegex(said, r"warning: .*ClientProtocol\b.*ClientProtocols")

    def test_points_and_their_exports_are_listed(self):
        points = {each["name"]: each for each in pythia_json("points", "--", HADOOP, 1)["points"]}
        self.assertEqual(points["DataNodeMetrics.incrBytesRead"]["exports"], ["delta"])
        self.assertIn("server", points["rpc_call"]["exports"])


class AgainstTheRecording(harness.TestCase):
    QUERIES = [
        "From b In B Join a In A On a -> b GroupBy a.x, b.x Select a.x, b.x, COUNT",
        "From b In B Join a In First(A) On a -> b GroupBy a.x Select a.x, SUM(b.x)",
        "From a In A Join s In MostRecent(S) On s -> a GroupBy s.label Select s.label, COUNT",
        "From s In S Join t In S On t -> s GroupBy s.label, t.label Select s.label, t.label, COUNT",
        """From s In Serve Join a In A, B On a -> s Join r In Request On r -> a
           GroupBy r.number Select r.number, SUM(a.x), MAX(a.x)""",
        "From a In A Join c In MostRecentN(B, 2) On c -> a Where c.x < a.x Select COUNT, MIN(c.x)",
    ]

    def test_random_forks_joins_and_calls_give_the_same_rows(self):
        saved = self.scratch / "saved.jsonl"
        for seed in range(1, 4):
            report = pythia_json("run", "--probe", "[A-Z]*", "--probe", "x", "--probe", "label",
                                 "--probe", "number", "--probe", "ready", "--budget", "none",
                                 "--save", saved, *flags_for(self.QUERIES),
                                 "--", QUERIED, "random", seed)
            for live, text in zip(report["queries"], self.QUERIES, strict=True):
                with self.subTest(text, seed=seed):
                    self.assertTrue(live["rows"])
                    self.assertEqual(live["rows"], pythia_json("query", text, saved)["rows"])


class Baggage(harness.TestCase):
    BY_USER = "From d In Disk Join r In Request On r -> d GroupBy r.user Select r.user, COUNT"
    READ_BEFORE = "From e In Done Join d In Disk On d -> e "

    def test_it_travels_beside_other_members_and_what_is_malformed_is_counted(self):
        rows, said = ask(self.BY_USER, QUERIED, "headers")
        self.assertRegex(said, r"(?m)^a=1,b=2;ttl=3,pythia=[-\w]+$")
        self.assertEqual(rows[0], ["a name, with; \r\n all = kinds of bytes \ufffd", 1])
        self.assertEqual(rows[1][0], OVERFLOW, "the narrow header had no room for it")
        self.assertIn("3 baggage headers had a malformed", said)

    def test_it_is_empty_when_no_query_needs_it(self):
        _, said = ask("From d In Disk Select COUNT", QUERIED, "headers")
        self.assertIn("a=1,b=2;ttl=3\na=1 3\n", said)

    def test_without_pythia_all_members_pass_through(self):
        alone = subprocess.run([QUERIED, "headers"], capture_output=True, text=True, check=True)
        self.assertEqual(alone.stdout, "a=1,pythia=stale,b=2;ttl=3\na=1 3\n")

    def test_a_sum_over_many_replies_stays_small(self):
        rows, _ = ask(self.READ_BEFORE + "Select SUM(d.bytes), COUNT", QUERIED, "calls", 5000)
        self.assertEqual(rows, [[5000 * 5001 // 2, 5000]])

    def test_when_it_is_full_the_result_says_so(self):
        rows, said = ask(self.READ_BEFORE + "GroupBy d.bytes Select d.bytes, COUNT",
                         QUERIED, "full-baggage", 5000)
        self.assertEqual((rows[0], rows[-1][0]), ([1, 1], OVERFLOW))
        self.assertRegex(said, "baggage was full")

    def test_a_span_precedes_its_children_even_before_it_has_its_variable(self):
        self.assertEqual(ask(self.BY_USER, QUERIED, "late-values")[0], [[None, 1]])
        later = "From e In Done Join r In Request On r -> e Select r.user"
        self.assertEqual(ask(later, QUERIED, "late-values")[0], [["late"]])

    def test_a_duration_reaches_only_what_comes_after_the_end(self):
        text = "From e In {} Join s In Serve On s -> e Where s.duration > 0 Select COUNT"
        self.assertEqual(ask(text.format("Done"), QUERIED, "late-values")[0], [[1]])
        rows, said = ask(text.format("Disk"), QUERIED, "late-values")
        self.assertEqual(rows, [[0]])
        self.assertRegex(said, "warning: .*duration")


class Limits(harness.TestCase):
    def test_a_variable_counts_with_its_last_value(self):
        self.assertEqual(ask("From s In Step Select s.status", QUERIED, "late-values")[0], [[200]])

    def test_a_function_does_not_count_beside_the_span_of_its_name(self):
        rows, said = ask("From t In Twin Select COUNT, SUM(t.size)", QUERIED, "late-values")
        self.assertEqual((rows, said), ([[1, 2]], ""))

    def test_too_many_spans_that_await_a_variable_are_not_lost_silently(self):
        text = """From d In Disk Join l In Level On l -> d
                  GroupBy l.depth Select l.depth, COUNT"""
        self.assertEqual(ask(text, QUERIED, "nested", 16)[0], [[None, 16]])
        self.assertEqual(ask(text, QUERIED, "nested", 17)[0][-1][0], OVERFLOW)

    def test_a_short_program_gets_one_table_and_its_time(self):
        table = pythia("query", "From d In Disk Select COUNT", "--", QUERIED, "nested", 1).stdout
        self.assertNotIn("In all 0 ns", table)
        if re.search(r"In all \S+ ms", table):
            self.assertEqual(table.count("COUNT"), 1)

    def test_too_many_groups_go_into_an_overflow_row(self):
        rows, _ = ask("From p In Point GroupBy p.number Select p.number, COUNT",
                      QUERIED, "groups", 300_000)
        self.assertEqual(rows[-1][0], OVERFLOW)
        self.assertEqual(sum(count for _, count in rows), 300_000)

    def test_spans_beyond_the_limit_are_counted_as_missed(self):
        text = "From s In Open GroupBy s.service Select s.service, COUNT(s.duration)"
        self.assertEqual(ask(text, QUERIED, "open-spans", 8000)[0], [["queried", 8000]])
        rows, said = ask(text, QUERIED, "open-spans", 9000)
        self.assertEqual((rows[0], rows[1][0]), (["queried", 8192], OVERFLOW))
        self.assertIn("808 times", said)

    def test_a_point_in_a_signal_handler_is_counted_or_said_to_be_missed(self):
        rows, said = ask("From p In Point GroupBy p.service Select p.service, COUNT(p.number)",
                         QUERIED, "signals", 500)
        missed = re.search(r"([\d,]+) times?\b", said)
        self.assertEqual(rows[0][1] + (int(missed[1].replace(",", "")) if missed else 0),
                         int(said.split()[0]))

    def test_advice_sets_off_no_floating_point_trap(self):
        rows, _ = ask("From p In Point Select COUNT, COUNT(1 / p.number), SUM(p.number * 3.3)",
                      QUERIED, "traps")
        self.assertEqual(rows[0][:2], [7, 3])


class Attached(ServerCase):
    def test_advice_is_woven_in_and_removed_again_and_text_stays_text(self):
        program = subprocess.Popen([QUERIED, "lines"], stdin=subprocess.PIPE, text=True,
                                   stdout=subprocess.PIPE, bufsize=1)
        self.addCleanup(program.communicate)

        def tell(line):
            program.stdin.write(line + "\n")
            return program.stdout.readline().strip()

        for text in ("first", "=HYPERLINK(1)"):
            self.assertEqual(tell("before"), "unwanted")
            self.start("From l In Line GroupBy l.text Select l.text, COUNT", "--pid", program.pid,
                       command="query", form=("--format", "csv"))
            self.wait_for("^attached")
            self.assertEqual(tell(text), "wanted")
            wait_until(lambda: text in self.report.read_text(), "a streamed row")
            self.stop()
            [_, [_, cell, count]] = csv.reader(io.StringIO(self.report.read_text()))
            self.assertEqual((cell.lstrip("'"), count), (text, "1"))
            self.assertFalse(cell.startswith("="))
        self.assertEqual(tell("after"), "unwanted")


class ComingAndGoing(ServerCase):
    AFTER_MARK = """From s In Step Join m In Mark On m -> s Where s.name != "ask"
                    GroupBy s.name Select s.name, COUNT"""

    def setUp(self):
        super().setUp()
        self.program = subprocess.Popen([QUERIED, "orders"], stdin=subprocess.PIPE, text=True,
                                        stdout=subprocess.PIPE, bufsize=1)
        self.addCleanup(self.program.communicate)

    def order(self, *orders):
        """Returns the last answer."""
        print(*orders, file=self.program.stdin)
        return [self.program.stdout.readline().strip() for _ in orders][-1]

    def start_query(self):
        self.start(self.AFTER_MARK, "--pid", self.program.pid, command="query")
        self.wait_for("^attached")

    def test_threads_share_nothing_when_they_come_in_another_order_the_next_time(self):
        self.start_query()
        self.order("first")
        self.stop()
        self.start_query()
        self.order("mark-elsewhere", "unrelated", "mark", "related")
        self.assertEqual(self.interrupt()["rows"], [["related", 1]])

    def test_the_points_of_a_brief_visit_are_not_said_to_be_unknown(self):
        self.start_query()
        self.order("mark", "first")
        self.assertEqual(self.interrupt()["warnings"], [])

    def test_baggage_stays_with_its_context_while_pythia_is_suspended(self):
        self.start_query()
        self.addCleanup(self.process.send_signal, signal.SIGCONT)
        self.order("enter", "mark", "leave")
        self.process.send_signal(signal.SIGSTOP)
        wait_until(lambda: self.order("ask") == "stopped", "the end of the lease")
        self.order("enter")
        self.process.send_signal(signal.SIGCONT)
        wait_until(lambda: self.order("ask") == "running", "a new lease")
        self.order("inside", "leave", "outside")
        counted, missed = self.interrupt()["rows"]
        self.assertEqual((counted, missed[0]), (["inside", 1], OVERFLOW))

    def test_advice_stops_when_pythia_is_killed_and_another_takes_over(self):
        self.start_query()
        self.order("mark", "first")
        self.process.kill()
        wait_until(lambda: self.order("ask") == "stopped", "the end of the lease")
        self.start_query()
        self.order("unrelated", "mark", "related")
        self.assertEqual(self.interrupt()["rows"], [["related", 1]])


if __name__ == "__main__":
    harness.main()
