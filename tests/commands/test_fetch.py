"""URLs as INPUT: files, single traces, and searches of Pythia, Jaeger and Tempo."""

import gzip
import os
import socket
import ssl
from dataclasses import replace
from unittest import mock

import harness
import serving
import trace_files
from certificates import make_certificate
from harness import pythia
from trace_files import EPOCH_US, FORMATS, REQUEST, records_in, span_from
from trace_servers import NOT_FOUND, Jaeger, OldJaeger, Tempo, serve

BACKENDS = [Jaeger, OldJaeger, Tempo]
PERIOD = ["--since", "2024-03-15T10:00:00Z", "--until", "2024-03-15T11:00:00Z"]
FILE = FORMATS["otlp"](REQUEST)


def requests(count, gap_us=100_000):
    return trace_files.requests(count, gap_us)


def read(*arguments):
    done = pythia("convert", *arguments, "--to", "otlp-json")
    return [span_from(*record) for record in records_in(done.stdout)], done.stderr


class FetchCase(harness.TestCase):
    def assert_reads(self, expected, *arguments, warning=r"\A\Z"):
        spans, warnings = read(*arguments)
        self.assertCountEqual(spans, expected)
        self.assertRegex(warnings, warning)


class Searches(FetchCase):
    def each_backend(self, spans):
        return [serve(self, backend(spans)) for backend in BACKENDS]

    def test_gets_every_trace_though_a_search_gives_only_the_first(self):
        spans = requests(350)
        for server in self.each_backend(spans):
            self.assert_reads(spans, server.url, *PERIOD)
            self.assertLess(sum("traces/" not in path for path, *_ in server.calls), 150)

    def test_passes_the_choice_on(self):
        name = REQUEST[1].name.replace("[", "\\")
        spans = [replace(span, name=name) if span.trace == 0xa3 and span.service == "db" else span
                 for span in requests(5)]
        for server in self.each_backend(spans):
            found, _ = read(server.url, *PERIOD, "--service", "db", "--operation", name)
            self.assertEqual([(span.trace, span.name) for span in found], [(0xa3, name)])
            searches = [str(query) for _, query, _ in server.calls if query]
            self.assertEqual(len(searches), 1)
            self.assertRegex(searches[0], "db.*SELECT")

    def test_takes_patterns_and_names_that_the_server_does_not_know(self):
        spans = [replace(span, name=f"GET /users/{span.trace}") for span in requests(3)[::3]]
        for server in self.each_backend(spans):
            self.assert_reads(spans, server.url, *PERIOD, "--service", "w*")
            self.assert_reads(spans, server.url, *PERIOD, "--operation", "GET /users/{id}")

    def test_warns_when_even_the_narrowest_slice_is_full(self):
        for server in self.each_backend(requests(120, gap_us=0)):
            spans, warnings = read(server.url, *PERIOD)
            self.assertEqual(len(spans), 100 * len(REQUEST))
            self.assertIn("no fair sample", warnings)

    def test_stopping_early_leaves_a_period_that_is_whole(self):
        rare = [replace(span, trace=span.trace + 5000, service="rare") for span in requests(3)]
        spans = rare + requests(400)
        for server in self.each_backend(spans):
            found, warnings = read(server.url, *PERIOD, "--max-traces", "120")
            self.assertRegex(warnings, "stopped at about 120 traces.*before 2024-03-15T10:00")
            self.assertIn(len(found) // len(REQUEST), range(120, 300))
            self.assertCountEqual(found, spans[-len(found):])

    def test_says_which_period_it_searched(self):
        for server in self.each_backend(REQUEST):
            self.assertRegex(pythia("analyze", server.url, status=1).stderr,
                             "no trace matches from .* to .*--since")
            self.assert_reads(REQUEST, server.url, "--until", EPOCH_US + 10**6,
                              warning="only one hour")

    def test_finds_a_server_under_a_prefix_and_sends_it_headers_but_no_token(self):
        backend = OldJaeger(REQUEST)
        server = serve(self, lambda path, query: backend(path.removeprefix("/jaeger"), query))
        with mock.patch.dict(os.environ, PYTHIA_TOKEN="secret"):
            self.assert_reads(REQUEST, server.url + "/jaeger/", *PERIOD,
                              "--header", "X-Scope-OrgID: shop", "--header", "X-Key: k")
        for _, _, headers in server.calls:
            sent = [headers[name] for name in ("X-Scope-OrgID", "X-Key", "Authorization")]
            self.assertEqual(sent, ["shop", "k", None])

    def test_reads_one_trace(self):
        server = serve(self, OldJaeger(requests(2)))
        self.assert_reads(REQUEST, server.url + "/api/traces/a1")
        self.assert_reads(REQUEST, server.url + "/trace/a1?uiFind=render")


class PythiaServer(FetchCase, serving.ServerCase):
    def test_exports_what_it_was_sent(self):
        spans = requests(5200)
        server = self.serve()
        server.send(spans)
        serving.eventually(lambda: server.api("/groups?since=1")["groups"],
                           lambda groups: groups and groups[0]["count"] == 5200)
        self.assertIn("PYTHIA_TOKEN", pythia("analyze", server.url, status=1).stderr)
        self.assert_reads(spans, f"{server.url}/#token={server.token}")
        self.assert_reads(spans[-30:], server.url, "--max-traces", "10",
                          "--header", f"Authorization: Bearer {server.token}",
                          warning="stopped at 10 traces")
        with mock.patch.dict(os.environ, PYTHIA_TOKEN=server.token):
            self.assert_reads(REQUEST, f"{server.url}/api/v1/traces/a1")
            self.assert_reads(spans[30:60], server.url,
                              "--since", EPOCH_US + 10**6, "--until", EPOCH_US + 2 * 10**6)
            self.assertIn("no trace matches",
                          pythia("analyze", server.url, "--service", "none", status=1).stderr)


class Files(FetchCase):
    def test_reads_any_format_beside_local_files(self):
        first, second = requests(2)[:3], requests(2)[3:]
        server = serve(self, lambda path, _: (200, gzip.compress(FORMATS[path[1:]](first))))
        local = self.write("local.json", FORMATS["zipkin"](second))
        for name in ("protobuf", "table"):
            self.assert_reads(first + second, f"{server.url}/{name}", local)

    def test_every_command_takes_urls_and_shows_no_credentials(self):
        server = serve(self, lambda *_: (200, FORMATS["otlp"](requests(40))))
        url = server.url.replace("//", "//me:secret@") + "/t.json?key=secret"
        for command in (["analyze"], ["path"], ["model"], ["replay"], ["compare", url],
                        ["anomalies", "--good", url], ["query", "From r In render Select COUNT"]):
            done = pythia(*command, url, "--json")
            self.assertNotIn("secret", done.stdout + done.stderr)
        self.assertEqual(len(server.calls), 9)
        self.assertEqual(server.calls[0][2]["Authorization"], "Basic bWU6c2VjcmV0")

    def test_credentials_follow_no_redirect_to_another_origin(self):
        other = serve(self, lambda *_: (200, FILE))
        hops = {"/a": "/b", "/b": other.url + "/c"}
        server = serve(self, lambda path, _: (302, b"", ("Location", hops[path])))
        self.assert_reads(REQUEST, server.url.replace("//", "//me:secret@") + "/a",
                          "--header", "X-Key: k")
        self.assertEqual([headers["X-Key"] for *_, headers in server.calls], ["k", "k"])
        self.assertEqual([(headers["X-Key"], headers["Authorization"])
                          for *_, headers in other.calls], [(None, None)])

    def test_loopback_bypasses_a_proxy(self):
        proxy = serve(self, lambda *_: NOT_FOUND)
        server = serve(self, lambda *_: (200, FILE))
        with mock.patch.dict(os.environ, http_proxy=proxy.url, no_proxy="", NO_PROXY=""):
            self.assert_reads(REQUEST, server.url + "/t")
        self.assertEqual(proxy.calls, [])

    def test_tries_again_when_the_server_is_busy(self):
        answers = [(200, FILE), (429, b"slow down")]
        self.assert_reads(REQUEST, serve(self, lambda *_: answers.pop()).url + "/t")

    def test_checks_the_certificate(self):
        certificate, key = make_certificate(self.scratch)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        url = serve(self, lambda *_: (200, FILE), tls).url + "/t"
        self.assertIn("certificate", pythia("analyze", url, status=1).stderr)
        self.assert_reads(REQUEST, url, "--ca-file", certificate)


class Mistakes(harness.TestCase):
    def test_names_the_url_and_the_cause(self):
        for answer, reason in [
                (NOT_FOUND, "status 404: 404 page not found"),
                ((401, b"who?"), "access was refused.*--header"),
                ((500, b"bad \x1b[2J news"), r"status 500: bad \\x1b"),
                ((200, b"<html>"), "neither a trace file nor the base URL"),
                ((200, b'{"a": 1}'), "not a trace file"),
                ((302, b"", ("Location", "/t")), "more than 5 redirects")]:
            server = serve(self, lambda *_, answer=answer: answer)
            said = pythia("analyze", server.url + "/t?key=secret", status=1).stderr
            self.assertRegex(said, f"{server.url}/t.*{reason}")
            self.assertNotIn("secret", said)

    def test_an_at_sign_neither_hides_the_host_nor_shows_a_secret(self):
        url = serve(self, lambda *_: (401, b"who?")).url
        for given, shown in [(url + "/t?user=me@home&key=secret", url + "/t"),
                             (url + "/secret@home/t", url + "/..."),
                             (url.replace("//", "//me:top/secret@") + "/t?a=@&secret", url + "/t")]:
            said = pythia("analyze", given, status=1).stderr
            self.assertIn(shown + ":", said)
            self.assertNotIn("secret", said)

    def test_a_server_that_repeats_a_page(self):
        server = serve(self, lambda path, _: (200, {"routes": []}) if path.endswith("routes")
                       else (200, b"", ("Pythia-Next-Page", "2")))
        self.assertIn("repeats a page", pythia("analyze", server.url, status=1).stderr)

    def test_a_port_that_is_closed(self):
        with socket.socket() as reserved:
            reserved.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{reserved.getsockname()[1]}"
            self.assertRegex(pythia("analyze", url, status=1).stderr, url + ".*connect")

    def test_a_header_that_is_not_one_line(self):
        for header in ("secret", "A: secret\r\nB: c"):
            said = pythia("analyze", "t.json", "--header", header, status=2).stderr
            self.assertIn("'Name: value'", said)
            self.assertNotIn("secret", said)


if __name__ == "__main__":
    harness.main()
