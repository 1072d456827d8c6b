"""The receivers: what they take, and how they answer."""

import gzip
import json
import random
import struct
from dataclasses import replace

import grpc_client
import harness
import serving
from grpc_client import framed
from serving import JSON, PROTOBUF
from trace_files import REQUEST, compact, field, otlp, protobuf, varint, zipkin

NAMES = sorted(span.name for span in REQUEST)
ZIPKIN = "/api/v2/spans"


def request(trace):
    return [replace(span, trace=trace) for span in REQUEST]


def zipkin_protobuf(spans):
    def encode(span):
        trace, own, parent = map(bytes.fromhex, span.ids)
        endpoint = field(1, span.service.encode()), field(2, bytes([10, 0, 0, 7])), b"\x20\x50"
        return field(1, field(1, trace), field(2, parent), field(3, own), b"\x20\x01",
                     field(5, span.name.encode()), struct.pack("<BQ", 0x31, span.times_us[0]),
                     b"\x38" + varint(span.end - span.start), field(8, *endpoint),
                     field(9, field(1, b"peer")), field(11, field(1, b"error"), field(2, b"boom")),
                     field(10, struct.pack("<BQ", 0x09, span.times_us[0]), field(2, b"sent")))

    return b"".join(map(encode, spans))


class Receivers(serving.ServerCase):
    def setUp(self):
        super().setUp()
        self.server = self.serve()

    def assert_stored(self, trace):
        self.assertEqual(sorted(span["name"] for span in self.server.spans_of(trace)), NAMES)

    def test_every_encoding_is_stored_and_answered_in_kind(self):
        def in_two_members(body):
            return gzip.compress(body[:50]) + gzip.compress(body[50:])

        def in_chunks(body):
            return iter([body[:7], body[7:]])

        zipped = {"Content-Encoding": "gzip"}
        wrappings = [(bytes, {}), (gzip.compress, zipped),
                     (in_two_members, zipped), (in_chunks, {})]
        formats = [
            (protobuf, "/v1/traces", PROTOBUF, (200, PROTOBUF, b"")),
            (lambda spans: compact(otlp(spans)), "/v1/traces", JSON + "; charset=utf-8",
             (200, JSON, b"{}")),
            (lambda spans: compact(zipkin(spans)), ZIPKIN, JSON, (202, None, b"")),
            (zipkin_protobuf, ZIPKIN, PROTOBUF, (202, None, b"")),
        ]
        trace = 0
        for encode, path, content_type, expected in formats:
            for wrap, headers in wrappings:
                trace += 1
                with self.subTest(path=path, content_type=content_type, wrap=wrap.__name__):
                    body = wrap(encode(request(trace)))
                    answer = self.server.post(body, content_type, path, headers)
                    self.assertEqual((answer.status, answer.headers["Content-Type"], answer.body),
                                     expected)
                    self.assert_stored(trace)

    def test_zipkin_s_two_forms_give_the_same_spans(self):
        address = {"ipv4": "10.0.0.7", "port": 80}
        documents = [span | {"kind": "CLIENT", "tags": {"error": "boom"},
                             "localEndpoint": span["localEndpoint"] | address,
                             "remoteEndpoint": {"serviceName": "peer"},
                             "annotations": [{"timestamp": span["timestamp"], "value": "sent"}]}
                     for span in zipkin(request(0xaaa1))]
        self.server.post(documents, path=ZIPKIN)
        self.server.post(zipkin_protobuf(request(0xaaa2)), path=ZIPKIN)
        first, second = (json.dumps(self.server.api(f"/traces/{trace:032x}"))
                         for trace in (0xaaa1, 0xaaa2))
        self.assertEqual(first.replace("aaa1", "aaa2"), second)

    def test_invalid_spans_are_rejected_singly(self):
        spans = [*request(1), replace(REQUEST[0], trace=0), replace(REQUEST[0], trace=1, id=0)]
        partial = self.server.post(otlp(spans)).json["partialSuccess"]
        self.assertEqual(partial["rejectedSpans"], "2")
        self.assertRegex(partial["errorMessage"], "has no trace id.*has no id")
        answer = self.server.post(protobuf(spans))
        self.assertEqual(answer.status, 200)
        self.assertRegex(answer.body, b"(?s)^\x0a..?\x08\x02\x12.*has no trace id")
        self.assert_stored(1)
        self.assertEqual(self.server.metrics()["pythia_rejected_spans_total"], 4)

    def test_refusals_have_the_status_of_the_specification(self):
        body = protobuf(REQUEST)
        for status, text, answer in (
            (200, b"", self.server.post(b"")),
            (200, b"{}", self.server.post({})),
            (200, b"without resourceSpans", self.server.post({"resourceLogs": []})),
            (400, b"not valid protobuf", self.server.post(body[:-3])),
            (400, b'{"message":"not valid JSON', self.server.post(b'{"resourceSpans":[', JSON)),
            (400, b"not an array", self.server.post({"resourceSpans": 7})),
            (400, b"expected an array", self.server.post({}, path=ZIPKIN)),
            (400, b"no trace id", self.server.post([{"id": "1"}], path=ZIPKIN)),
            (400, b"not valid gzip", self.server.post(gzip.compress(body)[:-9],
                                                      headers={"Content-Encoding": "gzip"})),
            (415, b"use gzip", self.server.post(body, headers={"Content-Encoding": "br"})),
            (415, b"Content-Type must be", self.server.post(body, "text/plain")),
            (404, b"takes only traces", self.server.post(body, path="/v1/metrics")),
            (405, b"takes only POST", self.server.call("/v1/traces", port="OTLP/HTTP")),
        ):
            with self.subTest(text):
                self.assertEqual(answer.status, status)
                self.assertIn(text, answer.body)
        self.assertEqual(self.server.metrics()["pythia_received_spans_total"], 0)

    def test_grpc_calls_share_a_connection_and_fail_singly(self):
        body = protobuf(request(1))
        zipped = {"grpc-encoding": "gzip"}
        cases = [
            (0, framed(body), {}),
            (0, framed(gzip.compress(protobuf(request(2))), True), zipped),
            (0, framed(protobuf(request(3)) * 20_000), zipped),  # beyond the flow-control window
            (0, framed(b""), {}),
            (3, framed(body[:-3]), {}),
            (3, framed(body)[:-3], {}),
            (3, framed(body) * 2, {}),
            (3, b"", {}),
            (3, framed(gzip.compress(body), True), {}),
            (12, framed(body, True), {"grpc-encoding": "snappy"}),
            (12, framed(body), {":path": "/other.Service/Call"}),
            (8, struct.pack(">BI", 0, 1 << 30), {}),
            (8, framed(gzip.compress(bytes(40 << 20), 1), True), zipped),
        ]
        calls = [case[1:] for case in cases] + [
            (framed(protobuf([replace(REQUEST[0], trace=0)])), {}),
            (body, {"content-type": PROTOBUF})]
        *answers, (_, partial), (foreign, _) = grpc_client.call_all(self.server, calls)
        self.assertEqual([int(headers["grpc-status"]) for headers, _ in answers],
                         [case[0] for case in cases])
        self.assertEqual(answers[0][1], bytes(5))
        self.assertIn("not valid protobuf", answers[4][0]["grpc-message"])
        self.assertIn(b"has no trace id", partial)
        self.assertEqual(foreign[":status"], 415)
        self.assert_stored(1)
        self.assert_stored(2)

    def test_damaged_bodies_are_answered(self):
        rng = random.Random(1)
        for body, content_type, path in (
            (protobuf(REQUEST), PROTOBUF, "/v1/traces"),
            (compact(otlp(REQUEST)), JSON, "/v1/traces"),
            (zipkin_protobuf(REQUEST), PROTOBUF, ZIPKIN),
            (compact(zipkin(REQUEST)), JSON, ZIPKIN),
        ):
            for _ in range(50):
                damaged = bytearray(body)
                for _ in range(3):
                    damaged[rng.randrange(len(damaged))] = rng.randrange(256)
                self.assertIn(self.server.post(damaged, content_type, path).status, (200, 202, 400))


if __name__ == "__main__":
    harness.main()
