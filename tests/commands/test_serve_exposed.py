"""A server that listens beyond loopback, in a network namespace that leads nowhere."""

import fcntl
import os
import socket
import struct
import subprocess
import sys

import grpc_client
import harness
import serving
from certificates import make_certificate
from trace_files import REQUEST, protobuf

ISOLATE = ["unshare", "--map-root-user", "--net"]
EVERYWHERE = [word for flag in serving.PORT_FLAGS.values() for word in (flag, "0.0.0.0:0")]
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


class Exposed(serving.ServerCase):
    def serve_everywhere(self, *flags):
        server = self.serve(*EVERYWHERE, *flags)
        server.urls = {name: url.replace("0.0.0.0", "127.0.0.1")
                       for name, url in server.urls.items()}
        return server

    def assert_all_needs_a_token(self, server, **environment):
        send, read = ((server.data / name).read_text() for name in ("token.send", "token.read"))
        tokens = (None, send, read, server.token)
        body = protobuf(REQUEST)
        for path in ("/healthz", "/metrics", "/api/v1/groups"):
            self.assertEqual([server.call(path, token=token).status for token in tokens],
                             [401, 403, 200, 200], path)
        self.assertEqual([server.post(body, token=token).status for token in tokens],
                         [401, 200, 403, 200])
        self.assertEqual(server.post([], path="/api/v2/spans").status, 401)
        calls = [(grpc_client.framed(body), {"authorization": f"Bearer {token}"} if token else {})
                 for token in tokens]
        self.assertEqual(grpc_client.statuses(server, *calls, **environment), [16, 0, 7, 0])

    def test_it_wants_tls(self):
        done = harness.pythia("serve", "--data", self.scratch, "--otlp-grpc", "0.0.0.0:0", status=1)
        self.assertRegex(done.stderr, "--otlp-grpc 0.0.0.0:0 is beyond loopback.*--no-tls")

    def test_with_tls_waived(self):
        self.assert_all_needs_a_token(self.serve_everywhere("--no-tls"))

    def test_with_tls(self):
        certificate, key = make_certificate(self.scratch)
        server = self.serve_everywhere("--tls-cert", certificate, "--tls-key", key)
        self.assert_all_needs_a_token(server, NODE_EXTRA_CA_CERTS=str(certificate))
        for port in serving.PORT_FLAGS:
            with socket.create_connection(server.address(port), serving.GIVE_UP_S) as plain:
                plain.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
                try:
                    self.assertNotIn(b"HTTP", plain.recv(99))
                except ConnectionResetError:
                    pass


def enter_namespace():
    if "PYTHIA_TEST_IS_ISOLATED" in os.environ:
        with socket.socket() as control:
            fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    elif subprocess.run([*ISOLATE, "true"]).returncode:
        print("skipped: this user cannot make a network namespace")
        sys.exit(harness.SKIPPED)
    else:
        os.environ["PYTHIA_TEST_IS_ISOLATED"] = "1"
        os.execvp(ISOLATE[0], [*ISOLATE, sys.executable, "-B", *sys.argv])


if __name__ == "__main__":
    enter_namespace()
    harness.main()
