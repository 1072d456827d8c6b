"""`pythia node` and its server: one search, and one query, over several hosts."""

import os
import shutil
import subprocess
import time

import harness
import hosts
from fleets import FleetCase
from harness import pythia
from servers import NGINX, NGINX_CONFIG, PROGRAMS, code_of, connect, get_price
from waiting import eventually
from workloads import key_values

PORT = 8080
PAUSE_S = 0.003  # much of a test is a wait for a timeout, which no load would shorten


def preloading_faketime(offset_s):
    """Its wall clock alone, as on a host whose time is set wrongly."""
    found = subprocess.check_output(["faketime", "-f", "+0", "printenv", "LD_PRELOAD"], text=True)
    return ["env", f"LD_PRELOAD={found.strip()}", f"FAKETIME={offset_s:+}",
            "DONT_FAKE_MONOTONIC=1", "ASAN_OPTIONS=verify_asan_link_order=0"]


class SearchCase(FleetCase):
    def wait_for_finding(self, operation):
        def is_named(report):
            return any(each["operation"] == operation and each["variables"]
                       for each in report["findings"][:1])
        return eventually(lambda: self.server.api("/report"), is_named)["findings"][0]

    @staticmethod
    def shop(connection, number):
        get_price(connection, number, 200 + number % 97 if number % 10 == 0 else 1 + number % 7)


class ThreeHosts(SearchCase):
    def own_name(self, program, role):
        """So that --allow can mean no other process."""
        return shutil.copy(program, self.scratch / f"{role}-{os.getpid()}")

    def serve_proxy(self, host, backend):
        prefix = self.scratch / host.name
        config = NGINX_CONFIG.format(host=host.address, port=PORT, backend_host=backend.address,
                                     backend=PORT, listen="", server="")
        self.serve(*host.launcher, self.own_name(NGINX, host.name), "-e", "stderr", "-p", prefix,
                   "-c", self.write(f"{host.name}/nginx.conf", config))
        connect(PORT, host.address).close()

    def test_the_cause_is_named_on_the_third_across_a_cut_link_and_wrong_clocks(self):
        network = hosts.Network(self)
        edge, middle, back = (network.add_host(name) for name in ("edge", "middle", "back"))
        self.serve(*back.launcher, "env", f"BACKEND_ADDRESS={back.address}",
                   self.own_name(PROGRAMS / "backend", "back"), PORT)
        connect(PORT, back.address).close()
        self.serve_proxy(middle, back)
        self.serve_proxy(edge, middle)
        self.start_server("--listen", f"{network.address}:0", "--no-tls")
        offsets = {edge: 3600, middle: -7, back: 90}
        logs = {host: self.start_node("--no-tls", "--allow", f"{host.name}-{os.getpid()}",
                                      launcher=[*host.launcher, *preloading_faketime(offset)])
                for host, offset in offsets.items()}
        self.load(lambda: connect(PORT, edge.address), self.shop, pause_s=PAUSE_S)
        self.assertEqual(self.traced(), set())

        self.server.api("/targets?process=edge-*", method="PUT", status=204)
        eventually(self.traced, lambda services: len(services) == 3)
        network.cut_off(back)
        eventually(logs[back].read_text, lambda text: "cannot reach" in text)
        network.heal(back)

        finding = self.wait_for_finding("apply_discounts")
        self.assertEqual(finding["service"], f"back-{os.getpid()}")
        self.assertEqual(finding["variables"][0]["name"], "items")
        for node in self.server.api("/nodes")["nodes"]:
            expected_s = {host.name: offset for host, offset in offsets.items()}[node["host"]]
            self.assertAlmostEqual(node["clock_offset_us"] / 1e6, expected_s, delta=0.005)
        # On a crowded host the last one's requests are also judged by themselves, so the finding's
        # stack may begin there. Its traces are whole all the same.
        spans = max(map(self.server.spans_of, finding["examples"]), key=len)
        self.assertIn(f"call middle-{os.getpid()}", [span["name"] for span in spans])
        starts = [int(span["startTimeUnixNano"]) / 1e9 for span in spans]
        self.assertGreater(len(starts), 5)
        self.assertLess(max(starts) - min(starts), 1)
        self.assertLess(abs(time.time() - min(starts)), 1000)

        query = self.server.api("/live-queries", 'From r In "GET *" GroupBy r.host')["id"]
        eventually(lambda: self.server.api(f"/live-queries/{query}")["rows"],
                   lambda rows: [host for host, _ in rows] == ["back", "edge", "middle"])


class OneHost(SearchCase):
    def setUp(self):
        super().setUp()
        self.backend, self.name, self.port = self.serve_backend()
        self.original_code = code_of(self.backend.pid)

    def points_on(self):
        return {each["name"] for each in self.server.api("/points")["points"]
                if each["on"] and not each["skeleton"]}

    def test_a_finding_in_otlp_traces_starts_probes_that_join_them(self):
        self.start_server()
        self.start_node("--allow", self.name)

        def call_and_report(connection, number):
            start_ns = time.time_ns()
            self.shop(connection, number)
            client = {"traceId": f"{number:032x}", "spanId": f"{0xaa:016x}", "name": "price",
                      "kind": 3, "startTimeUnixNano": start_ns, "endTimeUnixNano": time.time_ns(),
                      "attributes": key_values({"server.address": "127.0.0.1",
                                                "server.port": self.port})}
            service = key_values({"service.name": "web"})
            self.server.send({"resourceSpans": [{"resource": {"attributes": service},
                                                 "scopeSpans": [{"spans": [client]}]}]})

        self.load(lambda: connect(self.port), call_and_report)
        finding = self.wait_for_finding("apply_discounts")
        spans = {span["name"]: span for span in self.server.spans_of(finding["examples"][0])}
        self.assertIn("apply_discounts", spans)
        self.assertEqual(spans["GET /price/{id}/{id}"]["parentSpanId"], spans["price"]["spanId"])

    def test_the_search_resumes_after_a_restart_and_ends_without_a_server(self):
        self.start_server()
        log = self.start_node("--allow", self.name, "--attach", "*", "--patience", "3s")
        self.load(lambda: connect(self.port), self.shop, pause_s=PAUSE_S)
        self.wait_for_finding("apply_discounts")
        steps = self.server.api("/lineage")["instrumentation"]["lineage"]
        self.server.stop()
        eventually(log.read_text, lambda text: "stays away" in text)
        self.assertEqual(code_of(self.backend.pid), self.original_code)

        self.server.start()
        self.assertIn("apply_discounts", self.points_on())
        resumed = self.server.api("/lineage")["instrumentation"]["lineage"]
        self.assertEqual([each["evidence"] for each in resumed[:len(steps)]],
                         [each["evidence"] for each in steps])
        eventually(self.traced)

    def test_accepted_variance_is_not_blamed_on_its_caller(self):
        self.start_server()
        self.start_node("--allow", self.name, "--attach", "*")
        self.load(lambda: connect(self.port), self.shop, pause_s=PAUSE_S)
        self.wait_for_finding("apply_discounts")
        self.server.api("/expectations", "ignore: [apply_discounts]", "PUT", status=204)
        eventually(lambda: self.server.api("/report")["findings"], lambda findings: not findings)

    def test_points_and_queries_come_and_go_and_only_what_is_allowed_is_entered(self):
        other, _, _ = self.serve_backend()
        other_code = code_of(other.pid)
        self.start_server()
        self.start_node("--allow", self.name)
        self.server.api("/targets?process=backend-*", method="PUT", status=204)
        eventually(self.traced)
        connection = self.enterContext(connect(self.port))

        self.server.api(f"/points?service={self.name}&name=route&choice=on", method="PUT",
                        status=204)
        numbers = iter(range(1, 10**6))

        def has_route():
            get_price(connection, next(numbers), 1)
            return self.server.call("/api/v1/query", "From r In route Select COUNT",
                                    token=self.server.token).status == 200
        eventually(has_route)

        text = "From d In apply_discounts GroupBy d.items Select d.items, COUNT"
        query = f"/live-queries/{self.server.api('/live-queries', text)['id']}"
        eventually(lambda: get_price(connection, 1, 1) or self.server.api(query)["rows"])
        for number in range(100):
            get_price(connection, number + 1, 2)
        eventually(lambda: self.server.api(query)["rows"], lambda rows: [2, 100] in rows)
        self.server.api(query, method="DELETE", status=204)
        self.server.api(query, status=404)

        self.assertEqual(self.traced(), {self.name})
        self.assertEqual(code_of(other.pid), other_code)
        self.server.api("/targets", method="DELETE", status=204)
        eventually(self.traced, lambda services: not services)
        self.assertEqual(code_of(self.backend.pid), self.original_code)

    def test_mistakes_are_refused(self):
        self.start_server()
        wrong = pythia("node", "--server", self.server.url, "--token-file",
                       self.server.data / "token.read", status=1)
        self.assertIn("403", wrong.stderr)
        plain = pythia("node", "--server", "http://pythia.invalid", status=2)
        self.assertIn("--no-tls", plain.stderr)
        self.assertIn("hots", self.server.api("/targets?process=a&hots=b", method="PUT",
                                              status=400)["error"])
        self.server.api("/live-queries", "From", status=400)
        self.server.api("/nodes/calls", b"\xff\xff", status=400)


if __name__ == "__main__":
    harness.main()
