"""An upload is one request, whose size can explain its time and whose words are no types."""

import random

import ebpf
import harness
from harness import pythia_json
from servers import PROGRAMS, ServerCase, connect, exchange, free_port

WORDS = b"secret words " * 100
LARGE_BYTES = 80_000


def store(connection, size):
    exchange(connection, b"store %d\n" % size + b"\0" * size, bool)


def put(connection, header=b""):
    head = b"PUT /%d HTTP/1.1\r\nExpect: 100-continue\r\n%s\r\n" % (len(WORDS), header)
    exchange(connection, head, bool)
    exchange(connection, WORDS, bool)


class UploadCase(ServerCase):
    flags = ()

    def setUp(self):
        super().setUp()
        self.port = free_port()
        self.server = self.serve(PROGRAMS / "uploads", self.port, port=self.port)
        self.connection = self.enterContext(connect(self.port))
        self.saved = self.scratch / "saved.jsonl"

    def watch(self, *flags):
        self.attach(*self.flags, *flags, "--budget", "none", "--save", self.saved, self.server.pid)

    def counts(self):
        self.connection.close()
        with connect(self.port) as last:  # by its reply, all before it have ended
            store(last, 1)
        return {group["name"].removeprefix("uploads "): group["count"]
                for group in self.interrupt()["groups"]}


class Uploads(UploadCase):
    def test_watching_may_begin_amid_an_upload(self):
        self.connection.sendall(b"store %d\n" % len(WORDS))
        self.watch()
        exchange(self.connection, WORDS, bool)
        store(self.connection, 1)
        self.assertEqual(set(self.counts()), {f"port {self.port}", "store"})

    def test_a_body_that_was_asked_for_belongs_to_its_request(self):
        self.watch()
        store(self.connection, 1)
        for _ in range(3):
            put(self.connection)
        counts = self.counts()
        self.assertEqual(set(counts), {"PUT /{id}", "store"})
        self.assertEqual(counts["PUT /{id}"], 3)


class Pieces(UploadCase):
    def test_a_go_ahead_in_pieces_is_no_reply_whether_recorded_or_not(self):
        self.attach("--budget", "10KB/s", self.server.pid)
        for _ in range(3000):
            put(self.connection, b"X-Ask: in-pieces\r\n")
        self.assertEqual(set(self.counts()) - {"store"}, {"PUT /{id}"})


class Sizes(UploadCase):
    def test_the_size_explains_slow_uploads(self):
        self.watch("--config", self.write("config.yaml", "ban: ['*']\n"))
        dice = random.Random(1)
        for _ in range(200):
            store(self.connection, LARGE_BYTES if dice.random() < 0.15 else 10)
        self.counts()
        finding = pythia_json("analyze", self.saved)["findings"][0]
        self.assertEqual(finding["variables"][0]["name"], "request.bytes")


@ebpf.needed
class UploadsFromOutside(Uploads):
    flags = ("--no-inject",)


if __name__ == "__main__":
    harness.main()
