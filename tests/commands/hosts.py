"""Hosts in network namespaces of their own, joined by a bridge in yet another."""

import ctypes
import subprocess
import unittest


def enter(network):
    assert ctypes.CDLL(None).setns(network.fileno(), 0) == 0


class Namespace:
    def __init__(self, case, name):
        script = f"hostname {name} && ip link set lo up && echo up && exec cat"
        self.holder = subprocess.Popen(["unshare", "--net", "--uts", "sh", "-c", script],
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        case.addCleanup(self.holder.communicate)
        if not self.holder.stdout.readline():
            raise unittest.SkipTest("this user may not make network namespaces")
        self.name = name
        self.launcher = ["nsenter", "--net", "--uts", "--target", str(self.holder.pid)]

    def ip(self, *commands):
        subprocess.run([*self.launcher, "ip", "-batch", "-"], input="\n".join(commands), text=True,
                       check=True)


class Network(Namespace):
    """The switch is a host too, at 10.9.0.1. The calling thread is on it until the test ends."""

    def __init__(self, case):
        super().__init__(case, "switch")
        self.case = case
        self.address = "10.9.0.1"
        self.count = 1
        self.ip("link add bridge0 type bridge", "addr add 10.9.0.1/24 dev bridge0",
                "link set bridge0 up")
        home = case.enterContext(open("/proc/thread-self/ns/net"))
        case.addCleanup(enter, home)
        with open(f"/proc/{self.holder.pid}/ns/net") as network:
            enter(network)

    def add_host(self, name):
        host = Namespace(self.case, name)
        self.count += 1
        host.address = f"10.9.0.{self.count}"
        self.ip(f"link add {name} type veth peer name eth0 netns {host.holder.pid}",
                f"link set {name} master bridge0 up")
        host.ip(f"addr add {host.address}/24 dev eth0", "link set eth0 up")
        return host

    def cut_off(self, host):
        """From the switch alone, so that its node is cut off and its requests go on."""
        self.ip(f"route add blackhole {host.address}/32")

    def heal(self, host):
        self.ip(f"route del blackhole {host.address}/32")
