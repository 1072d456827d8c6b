"""What some causes need of the host: a cgroup with a CPU quota, a disk, a contested core."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MEMORY_FILE_SYSTEMS = "tmpfs", "ramfs"


class Unavailable(Exception):
    """This host cannot stage the cause; the text says why."""


def own_cpu_cgroup() -> Path:
    lines = Path("/proc/self/cgroup").read_text().splitlines()
    paths = {controller: path for _, controllers, path in (line.split(":", 2) for line in lines)
             for controller in controllers.split(",")}
    for mount in Path("/proc/self/mountinfo").read_text().splitlines():
        _, _, _, root, folder, *_, kind, _, options = mount.split(" ")
        if kind == "cgroup" and "cpu" in options.split(","):
            return Path(folder, os.path.relpath(paths["cpu"], root))
        if kind == "cgroup2" and "cpu" not in paths:
            return Path(folder, os.path.relpath(paths[""], root))
    raise Unavailable("no cgroup file system with the cpu controller is mounted")


@contextmanager
def cgroup() -> Iterator[Path]:
    """A new one beneath this process's own, which is left as it is."""
    try:
        folder = Path(tempfile.mkdtemp(prefix="pythia-waits-", dir=own_cpu_cgroup()))
    except OSError as error:
        raise Unavailable(f"cannot make a cgroup: {error}") from error
    try:
        yield folder
    finally:
        folder.rmdir()


def limit_cpu(folder: Path, pid: int, quota_us: int, period_us: int) -> None:
    if (folder / "cpu.max").exists():
        settings = {"cpu.max": f"{quota_us} {period_us}"}
    elif (folder / "cpu.cfs_quota_us").exists():
        settings = {"cpu.cfs_period_us": str(period_us), "cpu.cfs_quota_us": str(quota_us)}
    else:
        raise Unavailable(f"{folder.parent} gives its children no CPU quota")
    for name, value in {**settings, "cgroup.procs": str(pid)}.items():
        try:
            (folder / name).write_text(value)
        except OSError as error:
            raise Unavailable(f"cannot write {folder / name}: {error.strerror}") from error


def require_disk(folder: Path) -> None:
    kind = subprocess.check_output(["stat", "--file-system", "--format=%T", folder], text=True)
    if kind.strip() in MEMORY_FILE_SYSTEMS:
        raise Unavailable(f"{folder} is in memory, not on a disk")


def share_core(server_pid: int, hog_pid: int) -> None:
    """Gives the hog the upper hand there. The server's later threads inherit their part."""
    core = max(os.sched_getaffinity(0))
    for pid in server_pid, hog_pid:
        os.sched_setaffinity(pid, {core})
    try:
        os.setpriority(os.PRIO_PROCESS, hog_pid, -19)
    except PermissionError:
        # Second best, since all else on the host then outranks the server too.
        os.setpriority(os.PRIO_PROCESS, server_pid, 19)
