"""What /proc says of a process."""

import os
import re
from pathlib import Path

BEYOND_ANY_PID = 2**22 + 1
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}  # for subprocess


def status_of(pid, field):
    return re.search(rf"^{field}:\s*(\S*)", Path(f"/proc/{pid}/status").read_text(), re.M)[1]


def state_of(pid):
    """As a letter. A thread's id will do too."""
    return status_of(pid, "State")


def threads_of(pid):
    return sorted(map(int, os.listdir(f"/proc/{pid}/task")))


def children_of(pid):
    """Those of its first thread."""
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def maps_of(pid):
    return Path(f"/proc/{pid}/maps").read_text()


def mappings_of(pid):
    """As (start, end, permissions, name)."""
    return [(*(int(address, 16) for address in words[0].split("-")), words[1], " ".join(words[5:]))
            for words in map(str.split, maps_of(pid).splitlines())]


def read_memory(pid, start, end):
    with open(f"/proc/{pid}/mem", "rb") as memory:
        return os.pread(memory.fileno(), end - start, start)
