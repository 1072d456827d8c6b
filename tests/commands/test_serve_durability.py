"""An acknowledged span is never lost. PYTHIA_TEST_ROUNDS says how often the server is killed."""

import http.client
import itertools
import os
import random
import resource
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc_client
import harness
import serving
from trace_files import Span, field, protobuf

ROUNDS = int(os.environ.get("PYTHIA_TEST_ROUNDS", 3))
SENDERS = 4
SPANS_PER_BATCH = 100
MIB = 1 << 20


def batch(number):
    """One trace."""
    start = number * 1000
    return protobuf([Span(n, n > 1 and 1, "step" if n > 1 else "job", start + n, start + 999,
                          trace=number) for n in range(1, SPANS_PER_BATCH + 1)])


class Durability(serving.ServerCase):
    def setUp(self):
        super().setUp()
        self.server = self.serve()
        self.numbers = itertools.count(1)
        self.acknowledged = []

    def assert_all_are_there_once(self):
        for number in self.acknowledged:
            ids = sorted(int(span["spanId"], 16) for span in self.server.spans_of(number))
            self.assertEqual(ids, list(range(1, SPANS_PER_BATCH + 1)), f"trace {number}")

    def send_until(self, is_done):
        """As an exporter does: what got no answer is sent again."""
        while not is_done.is_set():
            number = next(self.numbers)
            while not is_done.is_set():
                try:
                    answer = self.server.post(batch(number))
                except (OSError, http.client.HTTPException):
                    time.sleep(0.005)
                    continue
                self.assertEqual(answer.status, 200, answer.body)
                self.acknowledged.append(number)
                break

    def interrupt_load(self, interrupt, rounds):
        is_done = threading.Event()
        with ThreadPoolExecutor(SENDERS) as pool:
            senders = [pool.submit(self.send_until, is_done) for _ in range(SENDERS)]
            try:
                for _ in range(rounds):
                    before = len(self.acknowledged)
                    serving.eventually(lambda: len(self.acknowledged) > before + SENDERS)
                    time.sleep(random.uniform(0, 0.1 * min(rounds, 15) / 3))
                    interrupt()
                    self.server.start()
            finally:
                is_done.set()
        for sender in senders:
            sender.result()
        self.assert_all_are_there_once()

    def test_kills_at_random_moments(self):
        self.interrupt_load(self.server.kill, ROUNDS)
        print(f"{ROUNDS} kills, {len(self.acknowledged) * SPANS_PER_BATCH} spans acknowledged")

    def test_a_stop_under_load_is_clean(self):
        self.interrupt_load(self.server.stop, 1)

    def send_next(self):
        number = next(self.numbers)
        answer = self.server.post(batch(number))
        if answer.status == 200:
            self.acknowledged.append(number)
        return answer

    def assert_retryable(self, answer, text):
        self.assertEqual((answer.status, answer.headers["Retry-After"]), (503, "1"))
        self.assertIn(text, answer.body)

    def test_a_full_disk_is_refused_and_recovered_from(self):
        """A limit on the size of files fails writes as a full disk does, and needs no privilege."""
        pid = self.server.process.pid
        self.send_next()
        usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (4096, usual[1]))
        self.assert_retryable(self.send_next(), b"cannot be stored now")
        call = grpc_client.framed(batch(1)), {}
        self.assertEqual(grpc_client.statuses(self.server, call), [14])
        self.assertIn("asking senders to try again", self.server.log)
        self.assertEqual(self.server.call("/healthz").status, 200)

        resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)
        serving.eventually(lambda: self.send_next().status == 200)
        self.assert_all_are_there_once()

    def test_overload_is_refused_and_recovered_from(self):
        """Each of these needs over half of the room for large requests while it is handled."""
        padding = field(99, bytes(31 * MIB))
        ready = threading.Barrier(8)

        def send_large(number):
            ready.wait()
            try:
                return self.server.post(batch(number) + padding)
            except (OSError, http.client.HTTPException):
                return None  # cut as a slow upload, which is retryable too

        def is_refused_once():
            numbers = [next(self.numbers) for _ in range(ready.parties)]
            with ThreadPoolExecutor(ready.parties) as pool:
                answers = pool.map(send_large, numbers)
                self.assertEqual(self.send_next().status, 200)
                answers = {number: answer for number, answer in zip(numbers, answers) if answer}
            self.acknowledged += [n for n, answer in answers.items() if answer.status == 200]
            refusals = [answer for answer in answers.values() if answer.status != 200]
            for refusal in refusals:
                self.assert_retryable(refusal, b"overloaded")
            return refusals

        serving.eventually(is_refused_once)
        self.assertEqual(self.server.post(batch(1) + padding).status, 200)
        self.assert_all_are_there_once()


if __name__ == "__main__":
    harness.main()
