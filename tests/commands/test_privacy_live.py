"""--no-values and --redact in running processes, and on nodes. Each has a control run."""

import contextlib
import errno
import json
import os
from pathlib import Path

import harness
from fleets import FleetCase
from harness import pythia, pythia_json
from markers import BOTH, NUMBER, WORD, found_in
from pages import ADDRESS, client_of
from servers import PROGRAMS, ServerCase, connect, exchange, read_traces
from waiting import eventually

TELLER = ["--", PROGRAMS / "teller", WORD, NUMBER]
REDACT = ["--redact", "password", "--redact", "PIN", "--redact", "ret*"]


def send_secrets(connection, _):
    """The backend reads its arguments from the twelfth byte on."""
    for start in "GET /price/", f"{WORD} ":
        request = f"{start}{NUMBER}/1/{WORD} HTTP/1.1\r\n\r\n".encode()
        exchange(connection, request, lambda reply: reply.endswith(b"%08d" % NUMBER))


def written_parts(file):
    end = 0
    while True:
        try:
            start = os.lseek(file.fileno(), end, os.SEEK_DATA)
        except OSError as failure:
            assert failure.errno == errno.ENXIO
            return
        end = os.lseek(file.fileno(), start, os.SEEK_HOLE)
        yield os.pread(file.fileno(), end - start, start)


def shared_memory_of(pid):
    parts = []
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            if "memfd:pythia" in os.readlink(link):
                with open(link, "rb") as memory:
                    parts += written_parts(memory)
    return b"".join(parts)


class Program(harness.TestCase):
    def run_teller(self, *flags):
        """All outputs, and the names of the values that were saved."""
        saved, page = self.scratch / "saved", self.scratch / "page.html"
        done = pythia("run", "--budget", "none", "--probe", "*", "--save", saved, "--html", page,
                      *flags, *TELLER, "patient")
        spans = [span for trace in read_traces(saved).values() for span in trace.values()]
        self.assertIn("check_pin", {span["name"] for span in spans})
        names = {name for span in spans for name in span["values"] if "." not in name}
        return [done.stderr, done.stdout, saved.read_bytes(), page.read_bytes()], names

    def test_variables_arguments_and_results(self):
        outputs, names = self.run_teller()
        self.assertEqual(found_in(*outputs), BOTH)
        self.assertEqual(names, {"Password", "currency", "pin", "rows", "return"})
        for flags, kept in (["--no-values"], set()), (REDACT, {"currency", "rows"}):
            with self.subTest(flags):
                outputs, names = self.run_teller(*flags)
                self.assertEqual((found_in(*outputs), names), (set(), kept))
                self.assertIn("the password was read 0 times", outputs[0])

    def test_an_argument_has_two_names(self):
        self.assertNotIn("pin", self.run_teller("--redact", "arg0")[1])
        for glob, field, value in (("other", "arg0", NUMBER), ("pin", "arg0", None),
                                   ("arg0", "pin", None)):
            text = f"From c In check_pin GroupBy c.{field}, c.rows"
            self.assertEqual(pythia_json("query", text, "--redact", glob, *TELLER)["rows"],
                             [[value, 424242, 20]])

    def test_a_query_of_a_hidden_value_never_starts_the_program(self):
        text = 'From w In withdraw Where w.Password = "a" Select COUNT'
        for words in (["query", text, "--no-values"], ["run", "--query", text, *REDACT]):
            complaint = pythia(*words, *TELLER, status=2).stderr
            self.assertIn("hides the values of Password", complaint)
            self.assertNotIn("was read", complaint)
        counted = pythia_json("query", "From w In withdraw Select COUNT", "--no-values", *TELLER)
        self.assertEqual(counted["rows"], [[20]])


def traces_with_calls(server):
    """The API's answers for stored traces, once two types of request have a probed call."""
    def look():
        rows = server.api("/traces")["traces"]
        ids = {row["group"]: row["trace_id"] for row in reversed(rows)}.values()
        return [server.spans_of(each) for each in ids]

    def are_whole(traces):
        return sum(any(span["name"] == "handle_price" for span in spans) for spans in traces) > 1

    return json.dumps(eventually(look, are_whole))


class Attached(ServerCase):
    def observe(self, *flags):
        saved, page = self.scratch / "saved", self.scratch / "page.html"
        audit = self.scratch / "audit"
        self.start("--probe", "handle_price", "--probe-calls-in", "route", "--save", saved,
                   "--html", page, "--ui", "--audit-log", audit, "--slower-than", "20ms", *flags,
                   self.backend.pid, command="attach")
        client = client_of(self.wait_for(ADDRESS))
        stored, shared = traces_with_calls(client), shared_memory_of(self.process.pid)
        report = self.interrupt()
        return {"page": stored, "shared memory": shared, "saved": saved.read_bytes(),
                "html": page.read_bytes(), "report": json.dumps(report), "log": self.log,
                "audit": audit.read_bytes()}

    def test_neither_an_argument_nor_a_requests_text_leaves_the_process(self):
        self.backend, _, port = self.serve_backend()
        self.load(lambda: connect(port), send_secrets, pause_s=0.005)
        control = self.observe()
        for name in "page", "shared memory", "saved", "html":
            self.assertEqual(found_in(control[name]), BOTH, name)
        self.assertIn("word", found_in(control["report"]))

        outputs = self.observe("--no-values")
        self.assertEqual({name: found_in(each) for name, each in outputs.items()},
                         dict.fromkeys(outputs, set()))
        self.assertIn(f' GET port {port}"', outputs["report"])
        self.assertIn(b"GET port", outputs["shared memory"])


class Nodes(FleetCase):
    def setUp(self):
        super().setUp()
        _, self.name, port = self.serve_backend()
        self.load(lambda: connect(port), send_secrets, pause_s=0.005)

    def start_fleet(self, server_flags, node_flags):
        self.start_server(*server_flags)
        config = self.write("config.yaml", "pin: [handle_price]")
        self.start_node("--allow", self.name, "--attach", "*", "--config", config, *node_flags)

    def answers(self):
        stored = traces_with_calls(self.server)
        return stored + json.dumps([self.server.api(path) for path in ("/report", "/points")])

    def test_a_node_keeps_to_its_own_flags(self):
        self.start_fleet([], ["--no-values"])
        self.assertEqual(found_in(self.answers()), set())
        eventually(lambda: str(self.server.api("/report")["warnings"]),
                   lambda text: "this node hides all values" in text)
        self.server.api("/live-queries", "From h In handle_price Select h.request_id")
        eventually(lambda: str(self.server.api("/report")["warnings"]),
                   lambda text: "--no-values hides the values of request_id" in text)

    def test_a_servers_flags_reach_a_node_that_is_tracing_already(self):
        self.start_fleet([], [])
        self.assertEqual(found_in(self.answers()), BOTH)
        self.server.stop()
        for path in self.server.data.iterdir():
            if not path.name.startswith("token"):
                path.unlink()
        self.server.flags = ["--no-values"]
        self.server.start()
        self.assertEqual(found_in(self.answers()), set())


if __name__ == "__main__":
    harness.main()
