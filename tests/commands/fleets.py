"""A server, and nodes that call it."""

import random
import signal
import subprocess

import harness
import serving
from servers import ServerCase
from waiting import eventually


class FleetCase(ServerCase):
    def start_server(self, *flags):
        self.server = serving.Server(self.scratch / "data", *flags)
        self.addCleanup(self.server.stop)
        self.server.start()

    def start_node(self, *flags, launcher=()):
        log = self.scratch / f"node-{random.getrandbits(32)}.log"
        words = [*launcher, harness.PYTHIA, "node", "--server", self.server.url, "--token-file",
                 self.server.data / "token.node", *flags]
        with log.open("w") as out:
            node = subprocess.Popen(list(map(str, words)), stderr=out)
        self.addCleanup(self.stop_node, node, log)
        eventually(log.read_text, lambda text: "connected" in text)
        return log

    def stop_node(self, node, log):
        node.send_signal(signal.SIGINT)
        self.assertEqual(node.wait(), 0, log.read_text())

    def traced(self):
        return {process["service"] for node in self.server.api("/nodes")["nodes"]
                for process in node["processes"]}
