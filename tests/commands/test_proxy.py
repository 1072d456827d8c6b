"""`pythia attach` on Debian's nginx, and on what stands behind it."""

import random
import socket
import ssl

import harness
from certificates import make_certificate
from harness import pythia_json
from processes import maps_of
from servers import ServerCase, connect, exchange, free_port, get_price, read_traces, stack_of
from waiting import wait_until


class Nginx(ServerCase):
    def attach_and_spread(self, *backend_arguments):
        """Before the load, or a first search would wait in vain for more calls to a stranger."""
        backend, name, backend_port = self.serve_backend(*backend_arguments)
        nginx, port = self.serve_nginx(backend_port)
        self.attach(nginx.pid, "--spread-to", name)
        with connect(port) as connection:
            get_price(connection, 1, 0)
        wait_until(lambda: "libpythia" in maps_of(backend.pid), "it to spread")
        return port

    def test_it_follows_into_the_backend_and_names_the_function_and_argument(self):
        _, name, backend_port = self.serve_backend()
        nginx, port = self.serve_nginx(backend_port)

        def request(connection, number):
            get_price(connection, number, 400 + number % 7 * 20 if number % 5 == 0 else 3)
        self.load(lambda: connect(port), request, pause_s=0.002)
        self.attach(nginx.pid, "--spread-to", name)
        self.wait_for("apply_discounts.* that is the finding")

        finding = self.interrupt()["findings"][0]
        self.assertEqual((finding["service"], finding["operation"], finding["group"]),
                         (name, "apply_discounts", "nginx GET /price/{id}/{id}"), self.log)
        self.assertEqual(finding["variables"][0]["name"], "items")
        self.assertIn("handle_price", finding["stack"])
        self.assertRegex(finding["file"], r"backend\.c$")

    def test_the_slow_function_is_found_behind_the_queue_that_it_causes(self):
        """Most of the time no slow request is in the queue, or all would be slow alike."""
        port = self.attach_and_spread("serial")
        chance = random.Random(1)
        self.load(lambda: connect(port), clients=16, make_request=lambda connection, number:
                  get_price(connection, number, 500 * (chance.random() < 0.04)))
        self.wait_for("apply_discounts.* that is the finding")
        self.assertEqual(self.interrupt()["findings"][0]["operation"], "apply_discounts", self.log)

    def test_the_search_s_own_probes_make_no_flow_unusual(self):
        backend, _, port = self.serve_backend()
        saved = self.scratch / "saved.jsonl"
        self.load(lambda: connect(port),
                  lambda connection, number: get_price(connection, number, 200 * (number % 4 == 0)))
        self.attach(backend.pid, "--save", saved)
        self.wait_for("apply_discounts.* that is the finding")
        self.interrupt()
        self.assertIn("pythia.searched", saved.read_text())
        findings = pythia_json("anomalies", saved)["findings"]
        self.assertFalse({each["clue"] for each in findings} & {"extra_call", "missing_call"})

    def test_a_peer_that_is_not_allowed_is_left_alone(self):
        backend, _, backend_port = self.serve_backend()
        nginx, port = self.serve_nginx(backend_port)
        self.load(lambda: connect(port),
                  lambda connection, number: get_price(connection, number, 400 * (number % 4 == 0)))
        self.attach(nginx.pid, "--spread-to", "no-such-program")
        self.wait_for("call 127.0.0.1.* that is the finding")
        self.assertIn("--spread-to", self.interrupt()["findings"][0]["next_step"])
        self.assertNotIn("pythia", maps_of(backend.pid))

    def follow_flows(self, connect_client, nginx, backend_name, clients):
        """The share of flows that hold their own call in the backend, and no other's."""
        def ids_in(spans):
            return [int(span["values"]["request_id"]) for span in spans.values()
                    if span["name"] == "handle_price"]

        def settled_flows():
            traces = read_traces(saved)
            first = min((key for key, spans in traces.items() if ids_in(spans)), default=None)
            flows = {key: spans for key, spans in traces.items() if first and key > first + 200}
            return len(flows) >= 1000 and flows

        saved = self.scratch / "saved.jsonl"
        self.load(connect_client, lambda client, number: get_price(client, number, 0), clients)
        self.attach(nginx.pid, "--spread-to", backend_name, "--probe", "handle_price",
                    "--save", saved)
        flows = wait_until(settled_flows, "flows")
        self.interrupt()
        [span, *_] = [(span, spans) for spans in flows.values() for span in spans.values()
                      if span["name"] == "handle_price"]
        self.assertRegex(" > ".join(stack_of(*span)), r"^GET /price\S+ > call backend\S+ > GET /")
        return sum(ids_in(spans) == [key] for key, spans in flows.items()) / len(flows)

    def test_flows_stay_apart_under_32_clients(self):
        _, name, backend_port = self.serve_backend()
        nginx, port = self.serve_nginx(backend_port)
        self.assertGreaterEqual(self.follow_flows(lambda: connect(port), nginx, name, 32), 0.99)

    def test_requests_are_read_above_openssl(self):
        _, name, backend_port = self.serve_backend()
        certificate, key = make_certificate(self.scratch)
        nginx, port = self.serve_nginx(backend_port, "ssl", f"ssl_certificate {certificate}; "
                                       f"ssl_certificate_key {key}; ssl_protocols TLSv1.3;")
        context = ssl.create_default_context(cafile=certificate)
        context.check_hostname = False
        share = self.follow_flows(lambda: context.wrap_socket(connect(port)), nginx, name, 4)
        self.assertGreaterEqual(share, 0.99)

    def test_http2_gets_a_warning_and_no_requests(self):
        nginx, port = self.serve_nginx(free_port(), "http2")
        self.attach(nginx.pid)
        with connect(port) as connection:
            exchange(connection, b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", bool)
            connection.shutdown(socket.SHUT_WR)
            while connection.recv(4096):
                pass
        report = self.interrupt()
        self.assertEqual(report["traces"], 0)
        self.assertIn("1 connection was multiplexed", " ".join(report["warnings"]))


if __name__ == "__main__":
    harness.main()
