"""Starts the processes and the load of a plan, and ends them."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from usage import cpu_seconds

from . import surroundings
from .load import RECOUNT_TRACE_PREFIX, Load
from .plan import CAUSES, NODE_FLAGS, Plan
from .truth import Truth

STEADY_WORK_US = 1500  # of every request, where a hog or a quota is to interrupt it
TRIAL_ORDERS = 80
WARM_UP_ORDERS = 400  # while V8 compiles, it uses so much more that a quota would never bite
GIVE_UP_S = 60
NODE_SERVER = Path(__file__).resolve().parents[1] / "waits" / "server.js"


@dataclass
class Stage:
    plan: Plan
    pid: int  # of the server
    load: Load
    truth: Truth

    def provoke(self) -> None:
        """Call it once Pythia is attached: an endless loop starts only once, and soon after."""
        if self.plan.cause == "endless_loop":
            self.load.add_endless_order(delay_s=self.load.chance.uniform(0.5, 3))


class Processes(ExitStack):
    def __init__(self, build: Path) -> None:
        super().__init__()
        self.folder = build.resolve() / "bench" / "waits"

    def start(self, program: str, *arguments: object) -> subprocess.Popen[str]:
        command = [str(word) for word in (self.folder / program, *arguments)]
        process = self.enter_context(
            subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True))
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def serve(self, program: str, *arguments: object) -> tuple[int, int]:
        """Gives its process id and its port."""
        process = self.start(program, *arguments)
        assert process.stdout
        if not (port := process.stdout.readline()):
            raise RuntimeError(f"{program} exited with {process.wait()}")
        return process.pid, int(port)


def blocker_named(name: str, pid: int) -> dict[str, object]:
    """Waits for a thread to take that name."""
    deadline = time.monotonic() + GIVE_UP_S
    while time.monotonic() < deadline:
        for thread in Path(f"/proc/{pid}/task").iterdir():
            if (thread / "comm").read_text().strip() == name:
                return {"name": name, "pid": pid, "tid": int(thread.name)}
        time.sleep(0.01)
    raise RuntimeError(f"process {pid} has no thread named {name}")


def start_node(processes: Processes, flags: list[str], *arguments: object) -> tuple[int, int]:
    if not (node := shutil.which("node")):
        raise surroundings.Unavailable("Node.js is not installed")
    pid, port = processes.serve(node, *flags, NODE_SERVER, *arguments)
    for litter in Path(f"/tmp/perf-{pid}.map"), *processes.folder.glob(f"isolate-*-{pid}-*.log"):
        processes.callback(litter.unlink)
    return pid, port


def start_server(processes: Processes, plan: Plan) -> tuple[int, int]:
    size_us = STEADY_WORK_US if plan.cause in ("hog", "quota") else round(plan.size_ms * 1000)
    arguments = [plan.cause, plan.seed, plan.share, size_us]
    if plan.cause == "network":
        _, peer_port = processes.serve("waits_neighbour", "peer")
        arguments.append(peer_port)
    if plan.cause == "disk":
        surroundings.require_disk(processes.folder)
    if plan.server in NODE_FLAGS:
        return start_node(processes, NODE_FLAGS[plan.server], *arguments)
    return processes.serve("waits_static" if plan.server == "static" else "waits_server",
                           *arguments)


def start_blocker(processes: Processes, plan: Plan, pid: int, load: Load) -> Truth:
    """If the cause has one."""
    truth = Truth(CAUSES[plan.cause].function, CAUSES[plan.cause].wait)
    if plan.cause == "lock":
        return replace(truth, blocked_by=blocker_named("session-reaper", pid))
    if plan.cause == "request_lock":
        load.add_back_office(period_s=plan.size_ms / 1000 / plan.share)
        return replace(truth, blocked_by=blocker_named("back-office", pid),
                       blocking_trace_prefix=RECOUNT_TRACE_PREFIX)
    if plan.cause == "hog":
        hog = processes.start("waits_neighbour", "hog", plan.share, round(plan.size_ms * 1000))
        surroundings.share_core(pid, hog.pid)
        return replace(truth, blocked_by=blocker_named("video-encoder", hog.pid))
    return truth


def limit_cpu(cgroup: Path, plan: Plan, pid: int, load: Load) -> None:
    """To a little over what the server is seen to use, so that only its bursts are throttled."""
    if plan.server in NODE_FLAGS:
        load.wait_for_orders(WARM_UP_ORDERS)
    before_s, served = cpu_seconds(pid), len(load.order_latencies_s)
    load.wait_for_orders(served + TRIAL_ORDERS)
    per_order_s = (cpu_seconds(pid) - before_s) / (len(load.order_latencies_s) - served)
    cores = per_order_s * plan.requests_per_s
    period_us = round(plan.size_ms * 1000)
    surroundings.limit_cpu(cgroup, pid, round(cores * (1 + plan.share) * period_us), period_us)


@contextmanager
def staged(build: Path, plan: Plan) -> Iterator[Stage]:
    """Raises Unavailable if this host cannot stage the plan."""
    with Processes(build) as processes:
        # First, since it can be removed only after the server.
        cgroup = processes.enter_context(surroundings.cgroup()) if plan.cause == "quota" else None
        pid, port = start_server(processes, plan)
        with Load(port, plan.seed) as load:
            truth = start_blocker(processes, plan, pid, load)
            load.add_customers(plan.requests_per_s)
            if cgroup:
                limit_cpu(cgroup, plan, pid, load)
            yield Stage(plan, pid, load, truth)
