"""The benchmarks' server with one planted cause, made plain enough for a busy machine."""

import contextlib
import dataclasses
import os
import re
import subprocess
import sys
from pathlib import Path

from harness import BUILD, ROOT
from processes import threads_of

sys.path.insert(0, str(ROOT / "bench"))
import scenarios  # noqa: E402


def stage(case, cause, server="dynamic", **sizes):
    """It lasts until the test ends, and skips the test if this host cannot stage it."""
    plan = dataclasses.replace(scenarios.draw(cause, 1, server), **sizes)
    with skipping_if_unavailable(case):
        return case.enterContext(scenarios.staged(BUILD, plan))


def require_disk(case):
    with skipping_if_unavailable(case):
        scenarios.surroundings.require_disk(BUILD)


@contextlib.contextmanager
def skipping_if_unavailable(case):
    try:
        yield
    except scenarios.Unavailable as reason:
        case.skipTest(str(reason))


def favour(pid, priority):
    """On a busy machine, the true cause of a server's delays is that machine. With a real-time
    priority, where one is allowed, it waits only for what was planted."""
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(pid, os.SCHED_RR, os.sched_param(priority))  # new threads inherit it
        for tid in threads_of(pid):
            os.sched_setscheduler(tid, os.SCHED_RR, os.sched_param(priority))


def favouring(priority):
    """A launcher that does the same for a program that is yet to start."""
    launcher = ["chrt", "--rr", str(priority)]
    return [] if subprocess.run([*launcher, "true"], capture_output=True).returncode else launcher


def favour_cgroup(pid):
    """For a server with a quota, which would not bind it at a real-time priority."""
    name = re.search(r"pythia-waits-\w+", Path(f"/proc/{pid}/cgroup").read_text())[0]
    folder = scenarios.surroundings.own_cpu_cgroup() / name
    for setting, most in ("cpu.weight", 10_000), ("cpu.shares", 2**18):
        if (folder / setting).exists():
            (folder / setting).write_text(str(most))
