#!/usr/bin/env python3
"""Counts the call sites that can be probed in some installed servers. Exits 1 if the target is
missed."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from redis_rig import Command, fail, free_port, running
from verdict import judge

MIN_PERCENT = 99
NGINX_CONFIG = "daemon off; master_process off; pid nginx.pid; events {}"


def list_servers(scratch: Path) -> dict[str, Command]:
    """Their arguments, by their names."""
    (scratch / "nginx.conf").write_text(NGINX_CONFIG)
    return {
        "redis-server": ["--bind", "127.0.0.1", "--port", free_port(), "--save", ""],
        "nginx": ["-p", scratch, "-c", "nginx.conf", "-e", "stderr"],
        "memcached": ["-l", "127.0.0.1", "-p", free_port(), "-u", "nobody"],
    }


def count_sites(pythia: Path, name: str, arguments: Command) -> tuple[int, int]:
    """Those that can be probed, and all, in the server's own executable."""
    program = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    if not program:
        fail(f"{name} is not installed")
    with running(program, *arguments) as server:
        answer = subprocess.check_output([pythia, "doctor", "--json", str(server.pid)])
    for check in json.loads(answer)["checks"]:
        if code := check.get("code"):
            return code["probeable_call_sites"], code["call_sites"]
    fail(f"doctor could not read the code of {name}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    pythia = parser.parse_args().build.resolve() / "pythia"

    verdicts = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, arguments in list_servers(Path(scratch)).items():
            usable, total = count_sites(pythia, name, arguments)
            percent = 100 * usable / total
            verdicts.append(judge(f"{name}, % of {total:,}", percent, f"at least {MIN_PERCENT}",
                                  percent >= MIN_PERCENT))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
