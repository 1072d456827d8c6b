"""Requests are followed through programs that nobody instrumented."""

import contextlib
import random
import time

import harness
from harness import BUILD, pythia_json
from live import UNLIMITED
from processes import children_of, state_of, threads_of
from servers import (PROGRAMS, ServerCase, connect, exchange, free_port, http_request, read_traces,
                     stack_of)
from waiting import wait_until

JOBS = 20
YOUNG_S = 0.1  # until which an unfinished flow is taken to be under way
SCHEDULER = BUILD / "examples" / "scheduler" / "scheduler"


def is_asleep_in_two_threads(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # a job's thread has ended
        return list(map(state_of, threads_of(pid))) == ["S", "S"]


class Relay(ServerCase):
    def relay(self, way, *flags):
        """Returns the stack of each job's work."""
        saved, port = self.scratch / "saved.jsonl", free_port()
        self.start("--save", saved, "--probe", "work", *flags, "--", PROGRAMS / "relay", way, port)
        with connect(port) as connection:
            for job in range(1, JOBS + 1):
                exchange(connection, http_request(f"/job/{job}?secret=hunter2", job), bool)
        self.report_json = self.interrupt()
        self.assertNotIn("hunter2", saved.read_text())
        self.traces = read_traces(saved)
        return {(key, int(span["values"]["id"])): stack_of(span, spans)
                for key, spans in self.traces.items() for span in spans.values()
                if span["name"] == "work"}

    def assert_followed(self, way, pattern, *flags):
        stacks = self.relay(way, *flags)
        self.assertEqual(sorted(stacks), [(job, job) for job in range(1, JOBS + 1)])
        for stack in stacks.values():
            self.assertRegex(" > ".join(stack), rf"^GET /job/{{id}} > {pattern}work$")
        [group] = self.report_json["groups"]
        self.assertEqual(group["count"], JOBS)

    def test_along_connections(self):
        for way, peer in (("tcp", r"127\.0\.0\.1:\d+"), ("udp", r"127\.0\.0\.1:\d+"),
                          ("unix", r"@\w+"), ("pair", "socket pair"), ("pipe", "pipe")):
            with self.subTest(way):
                self.assert_followed(way, "call relay > WORK > ")
                [call] = [span for span in self.traces[1].values() if span["name"] == "call relay"]
                self.assertRegex(call["values"]["server.address"], peer)

    def test_into_threads_children_and_programs(self):
        for way, task in (("thread", "thread"), ("fork", "child process"),
                          ("exec", "child process"), ("spawn", "child process")):
            with self.subTest(way):
                self.assert_followed(way, rf"\({task}\) > ")

    def test_the_search_goes_on_into_a_thread(self):
        def request(connection, number):
            job = 1 if random.random() > 0.2 else 665
            exchange(connection, http_request(f"/job/{job}", number), bool)
        port = free_port()
        server = self.serve(PROGRAMS / "relay", "thread", port, port=port)
        self.attach(server.pid, "--config", self.write("pythia.yaml", "ban: ['kernel:*']"))
        self.load(lambda: connect(port), request)
        self.wait_for("that is the finding")
        self.assertEqual(self.interrupt()["findings"][0]["operation"], "work", self.log)

    def test_through_a_queue_that_a_directive_names(self):
        config = self.write("pythia.yaml", "queues: {enqueue: queue_push, dequeue: queue_pop}")
        self.assert_followed("queue", "", "--config", config)

    def test_without_the_directive_no_parent_is_guessed(self):
        self.assertEqual(self.relay("queue"), {})
        self.assertEqual(self.report_json["groups"][0]["count"], JOBS)
        self.assertIn("answered by another thread", " ".join(self.report_json["warnings"]))

    def test_a_function_as_the_request(self):
        stacks = self.relay("queue", "--request", "work")
        self.assertEqual(list(stacks.values()), [["work"]] * JOBS)


class Bugs(ServerCase):
    def start_relay(self, way):
        self.saved, port = self.scratch / "saved.jsonl", free_port()
        self.start("--save", self.saved, "--probe", "work", "--", PROGRAMS / "relay", way, port)
        connection = connect(port)
        self.addCleanup(connection.close)
        return connection

    def serve_jobs(self, way, *jobs):
        connection = self.start_relay(way)
        self.slowest_s = 0
        for job in (*range(1, 100), *jobs):
            began = time.monotonic()
            exchange(connection, http_request(f"/job/{job}", job), bool)
            self.slowest_s = max(self.slowest_s, time.monotonic() - began)
        return connection

    def assert_first_anomaly(self, job):
        overdue = time.monotonic() + YOUNG_S + 2 * self.slowest_s
        wait_until(lambda: time.monotonic() > overdue, "the flow to be overdue")
        self.interrupt()
        finding = pythia_json("anomalies", self.saved)["findings"][0]
        self.assertEqual((int(finding["examples"][0], 16), finding["operation"]), (job, "work"))

    def test_a_flow_whose_process_is_killed_is_kept(self):
        self.serve_jobs("fork", 666, 100)
        self.assert_first_anomaly(666)

    def test_a_flow_that_hangs_is_kept(self):
        self.serve_jobs("thread").sendall(http_request("/job/667", 667))
        [relay] = children_of(*children_of(self.process.pid))
        wait_until(lambda: is_asleep_in_two_threads(relay), "the job to hang")
        self.assert_first_anomaly(667)

    def test_ciphertext_is_no_type(self):
        exchange(self.start_relay("thread"), b"\x16\x03\x01 SECRET 1", bool)
        report = self.interrupt()
        self.assertRegex(report["groups"][0]["name"], r"^relay port \S+$")
        self.assertIn("1 connection was encrypted", " ".join(report["warnings"]))


class Names(harness.TestCase):
    def test_functions_of_one_name_stay_apart(self):
        saved = self.scratch / "saved.jsonl"
        pythia_json("run", "--request", "main", "--probe", "process", "--save", saved,
                    "--", PROGRAMS / "twins")
        [spans] = read_traces(saved).values()
        calls = {span["name"]: span["values"] for span in spans.values() if span["name"] != "main"}
        self.assertEqual(sorted(calls), ["process", "process #2"])
        self.assertCountEqual(calls.values(), [{"bytes": "7"}, {"rows": "41"}])


class Sdk(ServerCase):
    def test_spans_and_probes_mix_in_one_trace(self):
        saved = self.scratch / "saved.jsonl"
        pythia_json("run", "--save", saved, "--probe", "usleep", "--", PROGRAMS / "shop", "none", 3)
        stacks = [stack_of(span, spans) for spans in read_traces(saved).values()
                  for span in spans.values() if span["name"] == "usleep"]
        self.assertEqual(stacks, [["GET /checkout", "usleep"]] * 6)

    def test_a_program_that_was_started_alone_can_be_attached_again_and_again(self):
        shop = self.serve(PROGRAMS / "shop", self.write("fault", ""))
        for _ in range(2):
            self.attach(shop.pid, *UNLIMITED)
            self.wait_for(r"shop's query( \(sleep\))?, and goes with cached .* the finding")
            self.assertNotRegex(" ".join(self.interrupt()["warnings"]), "overwrote|missing")


class Scheduler(harness.TestCase):
    def anomalies(self, *flags):
        saved = self.scratch / "jobs.jsonl"
        pythia_json("run", "--probe", "*", "--save", saved, "--", SCHEDULER, *flags)
        self.traces = read_traces(saved)
        report = pythia_json("anomalies", saved)
        self.assertGreaterEqual(report["groups"][0]["count"], 100)
        return report["findings"][0]

    def job_of(self, finding):
        spans = self.traces[int(finding["examples"][0], 16)].values()
        [job] = {int(span["values"]["job_id"]) for span in spans if "job_id" in span["values"]}
        return job

    def test_the_job_that_takes_a_wrong_path(self):
        finding = self.anomalies("--lose", 37, "--stall", 0)
        self.assertEqual((self.job_of(finding), finding["operation"]), (37, "discard_output"))

    def test_the_job_that_stalls(self):
        finding = self.anomalies("--lose", 0, "--stall", 83)
        self.assertEqual((self.job_of(finding), finding["operation"]), (83, "wait_for_turn"))


if __name__ == "__main__":
    harness.main()
