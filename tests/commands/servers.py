"""Real servers on loopback, clients that keep them busy, and what was saved of their traces."""

import contextlib
import itertools
import json
import os
import shutil
import socket
import subprocess
import threading
from collections import defaultdict
from pathlib import Path

from harness import BUILD
from live import LiveCase
from processes import mappings_of, read_memory
from waiting import GIVE_UP_S, wait_until

PROGRAMS = BUILD / "tests" / "commands"
NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
LOOPBACK = "127.0.0.1"
NGINX_CONFIG = """
daemon off; worker_processes 2; pid nginx.pid; error_log stderr crit;
events {{ worker_connections 512; }}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    upstream backend {{ server {backend_host}:{backend}; keepalive 8; }}
    server {{
        listen {host}:{port} {listen}; keepalive_requests 1000000; {server}
        location / {{
            proxy_pass http://backend; proxy_http_version 1.1; proxy_set_header Connection "";
            proxy_set_header traceparent "";
        }}
    }}
}}
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def connect(port, host=LOOPBACK):
    def attempt():
        with contextlib.suppress(ConnectionRefusedError):
            return socket.create_connection((host, port), timeout=GIVE_UP_S)
    return wait_until(attempt, f"port {port}")


def exchange(connection, request, is_whole):
    connection.sendall(request)
    reply = b""
    while not is_whole(reply):
        more = connection.recv(65536)
        assert more, f"the server hung up after {reply!r}"
        reply += more
    return reply


def http_request(path, request_id):
    """The id also travels as the trace's, so that a test can tell whose flow is whose."""
    return (f"GET {path} HTTP/1.1\r\nHost: test\r\n"
            f"Traceparent: 00-{request_id:032x}-00000000000000aa-01\r\n\r\n").encode()


def redis(connection, *words):
    request = f"*{len(words)}\r\n" + "".join(f"${len(word)}\r\n{word}\r\n" for word in words)
    return exchange(connection, request.encode(), lambda reply: reply.endswith(b"\r\n"))


def get_price(connection, request_id, items):
    request = http_request(f"/price/{request_id}/{items}", request_id)
    exchange(connection, request, lambda reply: reply.endswith(b"\r\n\r\n%08d" % request_id))


def code_of(pid):
    """What the process has mapped as code from files, but for Pythia's own library."""
    return {start: hash(read_memory(pid, start, end))
            for start, end, permissions, name in mappings_of(pid)
            if "x" in permissions and name.startswith("/") and "pythia" not in Path(name).name}


def read_traces(path):
    """Per trace id as a number, its spans by id, each with `service` and `values` added."""
    traces = defaultdict(dict)
    for line in path.read_text().splitlines(keepends=True):
        for group in json.loads(line)["resourceSpans"] if line.endswith("\n") else []:
            process = values_of(group["resource"])
            for span in (span for scope in group["scopeSpans"] for span in scope["spans"]):
                span.update(service=process["service.name"], values=values_of(span))
                traces[int(span["traceId"], 16)][span["spanId"]] = span
    return traces


def values_of(owner):
    return {each["key"]: [*each["value"].values()][0] for each in owner.get("attributes", [])}


def duration_ns(span):
    return int(span["endTimeUnixNano"]) - int(span["startTimeUnixNano"])


def stack_of(span, spans):
    names = [span["name"]]
    while span := spans.get(span.get("parentSpanId")):
        names.insert(0, span["name"])
    return names


class ServerCase(LiveCase):
    def serve(self, *command, port=None):
        server = subprocess.Popen(list(map(str, command)), cwd=self.scratch,
                                  stdout=subprocess.DEVNULL)
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)
        if port:
            connect(port).close()
        return server

    def serve_backend(self, *arguments):
        """Under a name of its own, so that --spread-to can mean no other process."""
        port = free_port()
        name = f"backend-{port}"
        shutil.copy(PROGRAMS / "backend", self.scratch / name)
        return self.serve(self.scratch / name, port, *arguments, port=port), name, port

    def serve_nginx(self, backend_port, listen="", server=""):
        port = free_port()
        config = NGINX_CONFIG.format(host=LOOPBACK, port=port, backend_host=LOOPBACK,
                                     backend=backend_port, listen=listen, server=server)
        path = self.write("nginx.conf", config)
        return self.serve(NGINX, "-e", "stderr", "-p", self.scratch, "-c", path, port=port), port

    def load(self, connect_client, make_request, clients=1, pause_s=0):
        """Calls `make_request(connection, id)` until the test ends; any failure fails the test."""
        ids = itertools.count(1)
        stop = threading.Event()
        failures = []

        def run():
            try:
                with connect_client() as connection:
                    while not stop.wait(pause_s):
                        make_request(connection, next(ids))
            except (AssertionError, OSError) as failure:
                failures.append(failure)

        self.addCleanup(self.assertEqual, failures, [])
        for _ in range(clients):
            thread = threading.Thread(target=run)
            thread.start()
            self.addCleanup(thread.join)
        self.addCleanup(stop.set)


class RedisCase(ServerCase):
    def serve_redis(self, *launcher):
        self.port = free_port()
        server = self.serve(*launcher, "redis-server", "--bind", "127.0.0.1", "--port", self.port,
                            "--save", "", "--enable-debug-command", "yes", port=self.port)
        with connect(self.port) as connection:
            redis(connection, "debug", "populate", "100000")
        return server
