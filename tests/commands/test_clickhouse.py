"""The store and the server on two real ClickHouse shards."""

import http.client
import os
import random
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from urllib.parse import urlsplit

import harness
import serving
import trace_files
import trace_servers
import workloads
from harness import pythia
from waiting import eventually

HOUR_NS = 3600 * 10**9


class Cluster:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.address = self.run("start")
        self.hosts = urlsplit(self.address).netloc.split(",")
        self.password = (self.folder / "password").read_text().strip()

    def run(self, action, *flags):
        tool = harness.ROOT / "tools" / "clickhouse-cluster"
        return subprocess.check_output([tool, action, self.folder, *flags], text=True).strip()

    def url(self, database):
        return self.address.replace("/pythia?", f"/{database}?")

    def ask(self, sql):
        """Each shard's answer."""
        answers = []
        for host in self.hosts:
            connection = http.client.HTTPConnection(host)
            connection.request("POST", "/", sql, {"X-ClickHouse-User": "default",
                                                  "X-ClickHouse-Key": self.password})
            response = connection.getresponse()
            answers.append(response.read().decode().strip())
            connection.close()
            assert response.status == 200, answers[-1]
        return answers

    def copy_blocks(self, source, target, earlier_ns=0):
        for table in ("traces", "blocks"):
            rest = self.ask(f"SELECT name FROM system.columns WHERE database = '{source}' "
                            f"AND table = '{table}' AND name != 'arrived_ns'")[0].split()
            names = ", ".join(rest)
            self.ask(f"INSERT INTO {target}.{table} (arrived_ns, {names}) "
                     f"SELECT arrived_ns - {earlier_ns}, {names} FROM {source}.{table}")


def setUpModule():
    global cluster
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    cluster = Cluster(folder.name)
    unittest.addModuleCleanup(cluster.run, "stop", "--kill")


def await_requests(server, count):
    eventually(lambda: sum(group["count"] for group in server.api("/groups")["groups"]),
               lambda seen: seen == count)


class ClusterCase(serving.ServerCase):
    def join(self, database, *flags):
        name = f"data-{len(list(self.scratch.glob('*.log')))}"
        return self.serve("--store", cluster.url(database), *flags, name=name)


class Storing(ClusterCase):
    def test_the_conformance_suite(self):
        done = subprocess.run([harness.BUILD / "tests" / "store" / "store_conformance"],
                              env=os.environ | {"PYTHIA_TEST_STORE": cluster.url("{}")},
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertGreater(cluster.ask("SHOW DATABASES")[0].count("test_"), 10)

    def test_two_receivers_and_two_workers_find_what_one_embedded_server_does(self):
        recording = workloads.record(workloads.cache_misses, 300)
        records = list(trace_files.records_in(recording))
        random.Random(1).shuffle(records)
        parts = [{"resourceSpans": [
            {"resource": {"attributes": workloads.key_values({"service.name": service})},
             "scopeSpans": [{"spans": [span]}]} for service, span in records[first::6]]}
            for first in range(6)]

        alone = self.serve(name="alone")
        receivers = [self.join("same", "--role", "receiver") for _ in range(2)]
        for share in ("1/2", "2/2"):
            self.join("same", "--role", "worker", "--share", share)
        api = self.join("same", "--role", "api")
        for number, part in enumerate(parts + parts[:1]):
            alone.send(part)
            receivers[number % 2].send(part)

        def outcome(server):
            report = server.api("/report")
            findings = [finding | {"began": None} for finding in report["findings"]]
            return report["traces"], report["spans"], findings

        expected = eventually(lambda: outcome(alone), lambda seen: seen[:2] == (300, len(records)))
        self.assertEqual(expected[2][0]["operation"], "query")
        eventually(lambda: outcome(api), lambda seen: seen == expected)
        self.assertTrue(all(int(n) > 100 for n in cluster.ask("SELECT count() FROM same.requests")))

    def test_a_stopped_shard_means_refusals_to_retry_and_loses_nothing(self):
        spans = trace_files.requests(60)
        server = self.join("outage")
        server.send(spans[:90])
        self.addCleanup(cluster.run, "start")
        cluster.run("stop", "--only", "2", "--kill")

        refusal = server.post(trace_files.protobuf(spans[90:]))
        self.assertEqual(refusal.status, 503)
        self.assertIn("Retry-After", refusal.headers)
        server.api("/groups", status=503)
        self.assertIn(cluster.hosts[1], eventually(lambda: server.log, lambda log: "Click" in log))
        self.assertNotIn(cluster.password, server.log + refusal.body.decode(errors="replace"))

        cluster.run("start")
        server.send(spans[90:])
        await_requests(server, 60)
        self.assertEqual([row["spans"] for row in server.api("/traces")["traces"]], [3] * 60)

    def test_a_worker_sees_blocks_that_appear_after_later_ones(self):
        spans = trace_files.requests(40)
        self.join("slow", "--role", "receiver").send(spans[:60])
        server = self.join("overtaken")
        server.send(spans[60:])
        await_requests(server, 20)
        cluster.copy_blocks("slow", "overtaken")
        await_requests(server, 40)

    def test_absurd_times_and_quotes_are_only_data(self):
        name = "x'); DROP TABLE requests; -- \\"
        spans = [trace_files.Span(1, 0, name, day * 86400 * 10**6, day * 86400 * 10**6 + 5,
                                  trace=10**6 + day) for day in range(-19000, 30000, 100)]
        server = self.join("odd")
        server.send(spans)
        eventually(lambda: cluster.ask("SELECT count() FROM odd.requests"),
                   lambda counts: sum(map(int, counts)) == len(spans))
        self.assertEqual(server.spans_of(spans[-1].trace)[0]["name"], name)
        for count in cluster.ask("SELECT uniqExact(partition) FROM system.parts "
                                 "WHERE database = 'odd' AND table IN ('blocks', 'requests')"):
            self.assertLessEqual(int(count), 2)

    def test_whole_hours_go_by_age(self):
        spans = trace_files.requests(20)
        self.join("earlier", "--role", "receiver").send(spans[:30])
        self.join("aged", "--role", "receiver").send(spans[30:])
        cluster.copy_blocks("earlier", "aged", 3 * HOUR_NS)
        server = self.join("aged", "--role", "api", "--retention", "1h")
        eventually(lambda: not any(server.spans_of(span.trace) for span in spans[:30:3]))
        self.assertTrue(all(server.spans_of(span.trace) for span in spans[30::3]))


class Opening(ClusterCase):
    def refusal(self, url):
        ports = [word for flag in serving.PORT_FLAGS.values() for word in (flag, serving.ANY_PORT)]
        said = pythia("serve", "--data", self.scratch, "--store", url, *ports, status=1).stderr
        self.assertNotIn("secret", said)
        return said

    def test_a_newer_format_and_shards_in_another_order_are_refused(self):
        self.join("kept", "--role", "receiver").stop()
        first, second = cluster.hosts
        swapped = cluster.url("kept").replace(f"{first},{second}", f"{second},{first}")
        self.assertIn("is shard 2 of 2, but the URL has it as 1 of 2", self.refusal(swapped))
        cluster.ask("INSERT INTO kept.pythia_format VALUES (99, 1, 2)")
        self.assertRegex(self.refusal(cluster.url("kept")), "newer Pythia.*format 99")

    def test_a_password_in_the_url_is_used_and_never_shown(self):
        hosts = ",".join(cluster.hosts)
        server = self.serve("--store", f"clickhouse://default:{cluster.password}@{hosts}/inline")
        self.assertNotIn(cluster.password, server.log)
        for url, reason in [(f"default:secret@{hosts}/a", "Wrong password"),
                            (f"default:secret/x@{hosts}/a", "%2F"),
                            (f"default:secret?x@{hosts}/a", "only parameters"),
                            (f"default:secret@{hosts}/a;b", "database's name"),
                            ("default:secret@/a", "shard 1 is not HOST"),
                            (f"{hosts}/a?password_file={self.scratch}/none", "none: No such file")]:
            self.assertIn(reason, self.refusal("clickhouse://" + url))

    def test_clocks_must_agree(self):
        date = time.strftime("%a, %d %b %Y %H:%M:%S GMT", time.gmtime(time.time() + 600))
        shard = trace_servers.serve(self, lambda *_: (200, b"", ("Date", date)))
        self.assertIn("clock", self.refusal(shard.url.replace("http", "clickhouse")))


if __name__ == "__main__":
    harness.main()
