"""Clients of the server, each a thread with a connection."""

import itertools
import random
import socket
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

CUSTOMERS = 24
RECOUNT_TRACE_PREFIX = "5ec0" * 4


def order(number: int) -> str:
    return f"GET /orders/{number} HTTP/1.1\r\nHost: shop\r\n\r\n"


def recount(number: int) -> str:
    return ("POST /recount HTTP/1.1\r\nHost: shop\r\nContent-Length: 0\r\n"
            f"Traceparent: 00-{RECOUNT_TRACE_PREFIX}{number:016x}-00000000000000aa-01\r\n\r\n")


def exchange(connection: socket.socket, request: str) -> None:
    connection.sendall(request.encode())
    reply = b""
    while not reply.endswith(b"\r\n\r\n"):
        if not (more := connection.recv(4096)):
            raise ConnectionError("the server hung up")
        reply += more
    if not reply.startswith(b"HTTP/1.1 200"):
        raise ConnectionError(f"the server answered {reply!r}")


class Load(ExitStack):
    """Leaving it stops the clients, and raises the first failure of any."""

    def __init__(self, port: int, seed: int) -> None:
        super().__init__()
        self.port = port
        self.chance = random.Random(seed)
        self.numbers = itertools.count(1)
        self.is_over = threading.Event()
        self.failures: list[OSError] = []
        self.order_latencies_s: list[float] = []
        self.callback(self.raise_failure)

    def add_customers(self, requests_per_s: float) -> None:
        for _ in range(CUSTOMERS):
            self.add_client(self.place_order,
                            lambda: self.chance.expovariate(requests_per_s / CUSTOMERS))

    def add_back_office(self, period_s: float) -> None:
        self.add_client(lambda connection: exchange(connection, recount(next(self.numbers))),
                        lambda: period_s * self.chance.uniform(0.75, 1.25))

    def add_endless_order(self, delay_s: float) -> None:
        self.add_client(lambda connection: exchange(connection, order(0)), lambda: delay_s)

    def wait_for_orders(self, count: int) -> None:
        while len(self.order_latencies_s) < count:
            self.raise_failure()
            time.sleep(0.01)

    def place_order(self, connection: socket.socket) -> None:
        start = time.monotonic()
        exchange(connection, order(next(self.numbers)))
        self.order_latencies_s.append(time.monotonic() - start)

    def add_client(self, ask: Callable[[socket.socket], None], gap_s: Callable[[], float]) -> None:
        connection = self.enter_context(socket.create_connection(("127.0.0.1", self.port)))
        thread = threading.Thread(target=self.run_client, args=(connection, ask, gap_s))
        thread.start()
        self.callback(self.stop_client, connection, thread)

    def run_client(self, connection: socket.socket, ask: Callable[[socket.socket], None],
                   gap_s: Callable[[], float]) -> None:
        """Keeps to its schedule, so that slow answers do not lower the rate."""
        due = time.monotonic() + gap_s()
        try:
            while not self.is_over.wait(due - time.monotonic()):
                ask(connection)
                due += gap_s()
        except OSError as failure:
            if not self.is_over.is_set():
                self.failures.append(failure)

    def stop_client(self, connection: socket.socket, thread: threading.Thread) -> None:
        self.is_over.set()
        with suppress(OSError):  # it has already been reset
            connection.shutdown(socket.SHUT_RDWR)
        thread.join()

    def raise_failure(self) -> None:
        if self.failures:
            raise self.failures[0]
