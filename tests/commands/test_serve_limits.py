"""A client that goes beyond a limit is told so, and harms no other."""

import gzip
import resource
import socket
from dataclasses import replace

import harness
import serving
from trace_files import REQUEST, field, otlp, otlp_span, protobuf

MIB = 1 << 20
MAX_CONNECTIONS = 1024
BUDGET_BYTES = 256 * MIB


def attributes_of(span):
    return {pair["key"]: pair["value"] for pair in span.get("attributes", [])}


def word(number):
    """Distinct, and nothing like an id."""
    return "".join(chr(ord("g") + int(digit)) for digit in str(number))


def one_each(count, **changes):
    """A trace of one span for each number from 1."""
    return [replace(REQUEST[0], trace=n, **{name: make(n) for name, make in changes.items()})
            for n in range(1, count + 1)]


class LimitCase(serving.ServerCase):
    def setUp(self):
        super().setUp()
        self.server = self.serve()

    def assert_others_are_served(self):
        spans = [replace(span, trace=1 << 60, service="bystander") for span in REQUEST]
        self.assertEqual(self.server.post(otlp(spans)).json, {})
        self.assertEqual({span["name"] for span in self.server.spans_of(1 << 60)},
                         {span.name for span in REQUEST})


class Sizes(LimitCase):
    def open_socket(self, port="OTLP/HTTP"):
        client = socket.create_connection(self.server.address(port), timeout=serving.GIVE_UP_S)
        self.addCleanup(client.close)
        return client

    def begin_upload(self, length, extra=""):
        client = self.open_socket()
        client.sendall(f"POST /v1/traces HTTP/1.1\r\nHost: localhost\r\n"
                       f"Content-Length: {length}\r\n"
                       f"Content-Type: {serving.PROTOBUF}\r\n{extra}\r\n".encode())
        return client

    def test_oversized_bodies_and_bombs(self):
        bomb = gzip.compress(bytes(8 * MIB)) * 1000
        empty_attributes = field(1, field(1, b"\x0a\x00" * MIB))
        for text, answer in (
            (b"limit of 32", self.server.post(bytes(33 * MIB))),
            (b"limit of 32", self.server.post(iter([bytes(MIB)] * 33))),
            (b"limit of 32", self.server.post(bomb, headers={"Content-Encoding": "gzip"})),
            (b"too many", self.server.post(empty_attributes)),
        ):
            self.assertEqual(answer.status, 413)
            self.assertIn(text, answer.body)
        self.assertIn(b" 413 ", self.begin_upload(33 * MIB, "Expect: 100-continue\r\n").recv(99))
        self.assert_others_are_served()
        self.assertEqual(self.server.metrics()["pythia_request_bytes"], 0)

    def test_stalled_uploads_give_up_their_room(self):
        part = bytes(4 * MIB)
        for _ in range(BUDGET_BYTES // len(part)):
            self.begin_upload(len(part) + 1).sendall(part)
        serving.eventually(self.server.metrics,
                           lambda metrics: metrics["pythia_request_bytes"] == BUDGET_BYTES)
        self.assert_others_are_served()
        self.assertEqual(self.server.metrics()["pythia_cut_connections_total"], 1)

    def test_idle_and_slow_connections_give_up_their_places(self):
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        neighbour = socket.create_connection(self.server.address(), serving.GIVE_UP_S,
                                             source_address=("127.0.0.2", 0))
        self.addCleanup(neighbour.close)
        self.server.metrics()
        for _ in range(MAX_CONNECTIONS // 3 + 20):
            self.begin_upload(1000).sendall(b"\x0a")
            self.open_socket().sendall(b"POST /v1/tr")
            self.open_socket("OTLP/gRPC")
        self.assert_others_are_served()
        metrics = serving.eventually(self.server.metrics,
                                     lambda seen: seen["pythia_cut_connections_total"] >= 59)
        self.assertLessEqual(metrics["pythia_connections"], MAX_CONNECTIONS)
        neighbour.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
        self.assertIn(b" 200 ", neighbour.recv(99))


class Names(LimitCase):
    def flood(self, document, kind):
        answer = self.server.post(document).json["partialSuccess"]
        self.assertEqual(answer["rejectedSpans"], "0")
        self.assertIn("has reached its limit", answer["errorMessage"])
        self.assertGreater(self.server.metrics()[f'pythia_over_cap_total{{kind="{kind}"}}'], 0)

    def test_span_names(self):
        self.flood(otlp(one_each(2500, name=lambda n: f"GET /users/{n}")), "span_name")
        self.assertEqual(self.server.spans_of(2000)[0]["name"], "GET /users/2000")
        self.assertEqual(self.server.spans_of(2001)[0]["name"], "GET /users/{id}")

        spans = [replace(span, trace=span.trace + 5000) for span in one_each(1200, name=word)]
        self.flood(otlp(spans), "template")
        span, = self.server.spans_of(6200)
        self.assertEqual(span["name"], "(other)")
        self.assertEqual(attributes_of(span), {"pythia.name": {"stringValue": word(1200)}})
        self.assert_others_are_served()
        serving.eventually(lambda: "service web has reached its limit of distinct span names"
                           in " ".join(self.server.api("/report")["warnings"]))

    def test_attribute_keys(self):
        def with_own_key(span):
            pair = {"key": word(span.trace), "value": {"intValue": "7"}}
            nested = {"key": "nested", "value": {"kvlistValue": {"values": [pair]}}}
            return otlp_span(span) | {"attributes": [pair, nested],
                                      "events": [{"name": "e", "attributes": [pair]}]}

        self.flood(otlp(one_each(1100), with_own_key), "key")
        span, = self.server.spans_of(1100)
        kept = {"key": "(other)", "value": {"arrayValue": {
            "values": [{"stringValue": word(1100)}, {"intValue": "7"}]}}}
        self.assertEqual(span["attributes"][0], kept)
        self.assertEqual(attributes_of(span)["nested"]["kvlistValue"]["values"], [kept])
        self.assertEqual(span["events"][0]["attributes"], [kept])
        self.assert_others_are_served()

    def test_resources(self):
        groups = [otlp([span])["resourceSpans"][0] for span in one_each(5010)]
        for number, group in enumerate(groups, 1):
            group["resource"]["attributes"].append({"key": "pid", "value": {"intValue": number}})
        self.flood({"resourceSpans": groups}, "resource")
        kept = attributes_of(self.server.spans_of(5010)[0])["pythia.resource"]
        self.assertIn({"key": "pid", "value": {"intValue": "5010"}}, kept["kvlistValue"]["values"])
        self.assert_others_are_served()

    def test_services(self):
        self.assert_others_are_served()
        self.flood(otlp(one_each(1010, service=word)), "service")
        self.assertEqual(attributes_of(self.server.spans_of(1010)[0]),
                         {"pythia.service": {"stringValue": word(1010)}})
        self.assertIn(b"distinct services", self.server.post(protobuf(REQUEST)).body)
        self.assert_others_are_served()


if __name__ == "__main__":
    harness.main()
