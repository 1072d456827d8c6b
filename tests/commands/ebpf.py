"""What this host permits, and what is loaded in its kernel."""

import contextlib
import ctypes
import os
import platform
import re
import struct
import unittest
from pathlib import Path

from processes import status_of

CAP_SYS_ADMIN, CAP_PERFMON, CAP_BPF = 21, 38, 39
BPF_PROG_GET_FD_BY_ID = 13
WITHOUT_PRIVILEGE = ["setpriv", "--bounding-set=-bpf,-perfmon,-sys_admin"]


def bpf(command, attributes):
    number = {"x86_64": 321, "aarch64": 280}[platform.machine()]
    return ctypes.CDLL(None).syscall(number, command, attributes, len(attributes))


def refusal():
    """Found without Pythia, so that a fault of its own cannot skip a test."""
    if not Path("/sys/kernel/btf/vmlinux").exists():
        return "the kernel has no BTF"
    held = int(status_of("self", "CapEff"), 16)
    if not (held >> CAP_SYS_ADMIN & 1 or held >> CAP_BPF & held >> CAP_PERFMON & 1):
        return "eBPF takes root, or CAP_BPF and CAP_PERFMON"
    array = bpf(0, struct.pack("4I", 2, 4, 4, 1))
    return "the bpf system call is refused" if array < 0 else os.close(array)


needed = unittest.skipIf(refusal(), refusal())


def programs_of(pid):
    programs = set()
    for info in Path(f"/proc/{pid}/fdinfo").iterdir():
        with contextlib.suppress(FileNotFoundError):  # closed meanwhile
            programs.update(map(int, re.findall(r"prog_id:\s*(\d+)", info.read_text())))
    return programs


def is_loaded(program):
    descriptor = bpf(BPF_PROG_GET_FD_BY_ID, struct.pack("3I", program, 0, 0))
    if descriptor >= 0:
        os.close(descriptor)
    return descriptor >= 0
