"""An audit log, replayed; and a process's real memory, to hold it against."""

import json
import signal
from collections import defaultdict
from pathlib import Path

from processes import children_of, mappings_of, read_memory, state_of
from servers import ServerCase
from waiting import wait_until

PAGE_BYTES = 4096


def sealed_pages(pid):
    """All of its own files that it cannot write to: code, constants, and relocations as the GOT."""
    pages = {}
    for start, end, permissions, name in mappings_of(pid):
        if permissions[:2] == "r-" and name.startswith("/") and "pythia" not in Path(name).name:
            content = read_memory(pid, start, end)
            pages |= {start + at: content[at:at + PAGE_BYTES]
                      for at in range(0, len(content), PAGE_BYTES)}
    return pages


def changed_bytes(before, now):
    """By address, the byte before and the byte now."""
    return {page + at: pair for page, content in before.items() if content != now[page]
            for at, pair in enumerate(zip(content, now[page])) if pair[0] != pair[1]}


class Log:
    """It insists that each line makes sense after those before it."""

    def __init__(self, path):
        lines = path.read_text().splitlines(keepends=True) if path.exists() else []
        self.entries = [json.loads(line) for line in lines if line.endswith("\n")]
        self.inside = set()
        self.sites = defaultdict(dict)
        for entry in self.entries:
            self.replay(entry, entry["event"], entry.get("pid"))

    def replay(self, entry, event, pid):
        sites = self.sites[pid]
        if event == "enter":
            assert pid not in self.inside, entry
            self.inside.add(pid)
        elif event == "leave":
            assert not sites and (pid in self.inside or entry["by"]["command"] == "detach"), entry
            self.inside.discard(pid)
        elif event in ("patch", "inherit"):
            assert entry["address"] not in sites, entry
            keys = ("before", "after") if event == "patch" else ("original", "patched")
            sites[entry["address"]] = tuple(entry[key] for key in keys)
        elif event == "restore":
            assert sites.pop(entry["address"]) == (entry["after"], entry["before"]), entry
        elif event == "lapse":
            assert sites.pop(entry["address"]) == (entry["original"], entry["patched"]), entry

    def of(self, event, pid=None):
        return [entry for entry in self.entries
                if entry["event"] == event and pid in (None, entry.get("pid"))]

    def changed_bytes(self, pid):
        return {int(address, 16) + at: pair for address, forms in self.sites[pid].items()
                for at, pair in enumerate(zip(*map(bytes.fromhex, forms))) if pair[0] != pair[1]}


class AuditCase(ServerCase):
    def setUp(self):
        super().setUp()
        self.audit = self.scratch / "audit.jsonl"

    def logged(self, event, pid=None):
        return wait_until(lambda: Log(self.audit).of(event, pid), f"{event} in the audit log")

    def attach_logged(self, pid, *flags):
        """A process that is slow to stop gets its patches only after "attached"."""
        self.attach(pid, "--audit-log", self.audit, *flags)
        self.logged("patch", pid)

    def suspend(self):
        self.process.send_signal(signal.SIGSTOP)
        self.addCleanup(self.process.send_signal, signal.SIGCONT)
        wait_until(lambda: state_of(self.process.pid) == "T", "Pythia to stop")

    def workers_of(self, nginx):
        return wait_until(lambda: len(found := children_of(nginx.pid)) == 2 and found, "workers")
