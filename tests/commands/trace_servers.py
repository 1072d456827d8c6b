"""Stand-ins on loopback for the servers that hold other people's traces."""

import datetime
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from trace_files import by_trace, compact, jaeger, otlp, tempo

NOT_FOUND = 404, b"404 page not found\n"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.calls.append((url.path, query, self.headers))
        status, body, *headers = self.server.answer(url.path, query)
        body = body if isinstance(body, bytes) else compact(body)
        self.send_response_only(status)
        for header in [*headers, ("Content-Length", len(body))]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def log_message(self, *_):
        pass


def serve(test, answer, tls=None):
    """`answer` takes a path and a query, and gives a status, a body and any headers."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.answer, server.calls = answer, []
    server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    test.addCleanup(server.server_close)
    test.addCleanup(server.shutdown)
    return server


class Backend:
    def __init__(self, spans):
        self.traces = {trace[0].trace: trace for trace in by_trace(spans)}
        self.services = sorted({span.service for span in spans})

    def search(self, service, operation, since_us, until_us, limit):
        """The first matches, whose span may start on either bound."""
        def matches(span):
            return (service in (None, span.service) and operation in (None, span.name)
                    and since_us <= span.times_us[0] <= until_us)
        return [trace for trace in self.traces.values() if any(map(matches, trace))][:int(limit)]

    def by_id(self, path, write):
        trace = self.traces.get(int(path.rpartition("/")[2], 16))
        return (200, write(trace)) if trace else NOT_FOUND


class OldJaeger(Backend):
    def __call__(self, path, query):
        if path == "/api/services":
            return 200, {"data": self.services, "errors": None}
        if path == "/api/traces":
            found = self.search(query["service"], query.get("operation"), int(query["start"]),
                                int(query["end"]), query["limit"])
            return 200, jaeger(sum(found, []))
        if path.startswith("/api/traces/"):
            return self.by_id(path, jaeger)
        return 200, b"<!doctype html><title>Jaeger UI</title>"


class Jaeger(Backend):
    def __call__(self, path, query):
        if path == "/api/v3/services":
            return 200, {"services": self.services}
        if path != "/api/v3/traces":
            return NOT_FOUND
        bounds = [datetime.datetime.fromisoformat(query["query.start_time_" + end])
                  for end in ("min", "max")]
        found = self.search(query["query.service_name"], query.get("query.operation_name"),
                            *(round(bound.timestamp() * 1e6) for bound in bounds),
                            query["query.num_traces"])
        if not found:
            return 404, {"error": {"httpCode": 404, "message": "No traces found"}}
        return 200, {"result": otlp(sum(found, []))}


class Tempo(Backend):
    def __call__(self, path, query):
        if path == "/api/echo":
            return 200, b"echo"
        if path.startswith("/api/traces/"):
            return self.by_id(path, tempo)
        if path != "/api/search":
            return NOT_FOUND
        wanted = {field: json.loads(text) for field, text in
                  re.findall(r'([\w.]+) = ("(?:[^"\\]|\\.)*")', query["q"])}
        found = self.search(wanted.get("resource.service.name"), wanted.get("name"),
                            int(query["start"]) * 10**6, int(query["end"]) * 10**6, query["limit"])
        return 200, {"traces": [{"traceID": f"{trace[0].trace:x}"} for trace in found]}
