"""Runs `pythia serve` on free ports, sends it spans and calls its API.

    class ReportTest(serving.ServerCase):
        def test_it(self):
            server = self.serve("--window", "1m")
            server.send(trace_files.requests(100))
            report = eventually(lambda: server.api("/report"), lambda r: r["traces"] == 100)
"""

import http.client
import json
import re
import signal
import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import harness
import trace_files
from waiting import GIVE_UP_S, eventually

JSON = "application/json"
PROTOBUF = "application/x-protobuf"
ANY_PORT = "127.0.0.1:0"
PORT_FLAGS = {"API": "--listen", "OTLP/HTTP": "--otlp-http", "OTLP/gRPC": "--otlp-grpc"}


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    """`urls` has those of API, OTLP/HTTP, OTLP/gRPC and Zipkin; `url` is the API's."""

    def __init__(self, data, *flags, launcher=()):
        self.data = Path(data)
        self.flags = list(map(str, flags))
        self.launcher = launcher
        self.log_path = self.data.with_name(self.data.name + ".log")
        self.urls = {}
        self.process = None

    def start(self):
        """After a stop or a kill, it comes back on the same ports."""
        words = [*self.launcher, harness.PYTHIA, "serve", "--data", self.data, *self.flags]
        for name, flag in PORT_FLAGS.items():
            if flag not in self.flags:
                words += [flag, urlsplit(self.urls[name]).netloc if name in self.urls else ANY_PORT]
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen(list(map(str, words)), stderr=log)
        eventually(lambda: "Ctrl-C stops it" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, f"the server did not start:\n{self.log}"
        self.urls = dict(re.findall(r"^  (\S+) +(https?://[^/\s]+)", self.log, re.MULTILINE))
        self.url = self.urls["API"]
        self.token = (self.data / "token").read_text()

    @property
    def log(self):
        return self.log_path.read_text()

    def stop(self):
        """Checks that it ends cleanly, unless it has been killed."""
        if self.process and self.process.returncode is None:
            self.process.send_signal(signal.SIGTERM)
            try:
                status = self.process.wait(GIVE_UP_S)
            finally:
                self.kill()
            assert status == 0, f"the server exited {status}:\n{self.log}"

    def kill(self):
        self.process.kill()
        self.process.wait()

    def address(self, port="API"):
        url = urlsplit(self.urls[port])
        return url.hostname, url.port

    def connect(self, port="API"):
        if "--tls-cert" not in self.flags:
            return http.client.HTTPConnection(*self.address(port), timeout=GIVE_UP_S)
        trust = ssl.create_default_context(cafile=self.flags[self.flags.index("--tls-cert") + 1])
        return http.client.HTTPSConnection(*self.address(port), timeout=GIVE_UP_S, context=trust)

    def call(self, path, body=None, method=None, headers=(), token=None, port="API"):
        """One request, whatever its status. A dict or a list is sent as JSON."""
        headers = dict(headers)
        if isinstance(body, (dict, list)):
            body = trace_files.compact(body)
            headers.setdefault("Content-Type", JSON)
        elif isinstance(body, str):
            body = body.encode()
        if token:
            headers["Authorization"] = f"Bearer {token}"
        connection = self.connect(port)
        try:
            connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def api(self, path, body=None, method=None, status=200):
        """Calls /api/v1 + path with the token, checks the status, and returns the JSON."""
        answer = self.call("/api/v1" + path, body, method, token=self.token)
        assert answer.status == status, f"{path} gave {answer.status}: {answer.body[:2000]}"
        return answer.json if answer.body else None

    def post(self, body, content_type=PROTOBUF, path="/v1/traces", headers=(), token=None):
        """To the OTLP/HTTP port, whatever the status."""
        content_type = JSON if isinstance(body, (dict, list)) else content_type
        headers = {"Content-Type": content_type, **dict(headers)}
        return self.call(path, body, "POST", headers, token, "OTLP/HTTP")

    def send(self, spans):
        """Delivers a list of trace_files.Span, or a document of OTLP JSON."""
        answer = self.post(spans if isinstance(spans, dict) else trace_files.protobuf(spans))
        assert answer.status == 200, f"sending gave {answer.status}: {answer.body}"

    def spans_of(self, trace):
        """The OTLP JSON spans of a trace, by its id as a number or in hex; none if unknown."""
        name = f"{trace:032x}" if isinstance(trace, int) else trace
        answer = self.call(f"/api/v1/traces/{name}", token=self.token)
        assert answer.status in (200, 404), f"trace {name} gave {answer.status}: {answer.body}"
        return [span for group in answer.json.get("resourceSpans", [])
                for scope in group["scopeSpans"] for span in scope["spans"]]

    def metrics(self):
        """By name, labels included."""
        lines = self.call("/metrics", token=self.token).body.decode().splitlines()
        pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {name: float(value) for name, value in pairs}


class ServerCase(harness.TestCase):
    def serve(self, *flags, name="data", launcher=()):
        """Starts a server with its data in the scratch folder, and stops it after the test."""
        server = Server(self.scratch / name, *flags, launcher=launcher)
        self.addCleanup(server.stop)
        server.start()
        return server
