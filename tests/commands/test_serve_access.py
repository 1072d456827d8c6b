"""Starting a server, and who may call it."""

import re
import stat

import harness
import serving
from harness import pythia
from trace_files import REQUEST, protobuf

FREE_PORTS = [word for flag in serving.PORT_FLAGS.values() for word in (flag, serving.ANY_PORT)]


class Start(serving.ServerCase):
    def test_tokens_are_private_and_last(self):
        server = self.serve()
        files = sorted(server.data.glob("token*"))
        self.assertEqual({stat.S_IMODE(path.stat().st_mode) for path in files}, {0o600})
        self.assertEqual(len({path.read_text() for path in files}), 5)
        token = server.token
        self.assertIn(f"{server.url}/#token={token}", server.log)
        self.assertIn(f"OTEL_EXPORTER_OTLP_ENDPOINT={server.urls['OTLP/HTTP']}", server.log)
        server.stop()
        server.start()
        self.assertEqual(server.token, token)

    def test_failures_say_what_to_do(self):
        def failure(folder, *flags):
            return pythia("serve", "--data", self.scratch / folder, *flags, status=1).stderr

        address = "%s:%d" % self.serve().address()
        self.assertIn(f"cannot listen on {address} (--listen", failure("a", "--listen", address))
        self.write("open/token", "x" * 20).chmod(0o644)
        self.assertIn("chmod 600", failure("open", *FREE_PORTS))
        self.write("empty/token", "\n").chmod(0o600)
        self.assertIn("remove it for a new one", failure("empty", *FREE_PORTS))
        junk = self.write("junk.pem", "junk")
        self.assertIn("not a PEM certificate",
                      failure("a", *FREE_PORTS, "--tls-cert", junk, "--tls-key", junk))

    def test_wrong_usage(self):
        for flags, message in (
            (["--listen", "7840"], "expected HOST:PORT"),
            (["--otlp-grpc", "localhost:99999"], "expected HOST:PORT"),
            (["--retention", "7"], "with its unit"),
            (["--retention-size", "7"], "with its unit"),
            (["--role", "boss"], "expected receiver"),
            (["--share", "0/2"], "from 1 to N"),
            (["--share", "1/2"], "--store"),
            (["--tls-key", "key.pem"], "go together"),
            (["folder"], "--data DIR"),
        ):
            with self.subTest(flags):
                self.assertIn(message, pythia("serve", *flags, status=2).stderr)


class OnLoopback(serving.ServerCase):
    def test_only_the_api_needs_a_token(self):
        server = self.serve()
        server.send(REQUEST)
        self.assertEqual(server.call("/healthz").body, b"ok\n")
        for line in server.call("/metrics").body.decode().splitlines():
            self.assertRegex(line, r'^(# (HELP|TYPE) \w+ .+|\w+(\{(\w+="\w+",?)+\})? [-+.\de]+)$')

        for token in (None, "x", server.token[:-1], server.token + "0", server.token * 9):
            for path in ("/report", "/nothing", f"/report?token={server.token}"):
                answer = server.call("/api/v1" + path, token=token)
                self.assertEqual((answer.status, answer.headers["WWW-Authenticate"]),
                                 (401, 'Bearer realm="pythia"'))
        self.assertEqual(server.call("/api/v1/nothing", token=server.token).status, 404)

    def test_each_token_has_its_rights(self):
        server = self.serve()
        for name, expected in (("token", [200, 204]), ("token.control", [200, 204]),
                               ("token.read", [200, 403]), ("token.send", [403, 403]),
                               ("token.node", [403, 403])):
            token = (server.data / name).read_text()
            answers = (server.call("/api/v1/groups", token=token),
                       server.call("/api/v1/expectations", "{}", "PUT", token=token))
            self.assertEqual([answer.status for answer in answers],
                             expected, name)

    def test_web_pages_of_other_sites_are_refused(self):
        server = self.serve("--host-name", "pythia.example")
        for headers, status in (
            ({"Host": "localhost:1"}, 200),
            ({"Host": "[::1]:1"}, 200),
            ({"Host": "Pythia.example"}, 200),
            ({"Host": "rebound.example:7840"}, 403),
            ({"Host": "127.0.0.1.rebound.example"}, 403),
            ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
            ({"Origin": "https://pythia.example"}, 200),
            ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
            ({"Origin": "https://site.example"}, 403),
            ({"Origin": "null"}, 403),
        ):
            with self.subTest(headers):
                answers = (server.call("/metrics", headers=headers),
                           server.call("/api/v1/groups", headers=headers, token=server.token),
                           server.post(protobuf(REQUEST), headers=headers))
                self.assertEqual([answer.status for answer in answers], [status] * 3)


class Units(harness.TestCase):
    def test_they_use_only_flags_that_exist(self):
        units = list((harness.ROOT / "packaging" / "systemd").glob("*.service"))
        self.assertEqual(len(units), 2)
        for unit in units:
            command, flags = re.findall(r"ExecStart=pythia (\w+)(.*)", unit.read_text())[0]
            for flag in re.findall(r"--[\w-]+", flags):
                self.assertIn(f"  {flag} ", pythia(command, "--help").stdout)


if __name__ == "__main__":
    harness.main()
