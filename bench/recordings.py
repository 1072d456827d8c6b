"""A compressed Jaeger file or table of spans, taken apart into traces and put together again."""

from __future__ import annotations

import json
import subprocess
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random


@dataclass(frozen=True)
class Recording:
    opening: str
    separator: str
    closing: str
    traces: list[tuple[int, str]]  # the start in Unix nanoseconds, and the text

    @staticmethod
    def read(path: Path) -> Recording:
        text = subprocess.check_output(["zstd", "-dc", path], text=True)
        return _read_table(text) if ".csv" in path.suffixes else _read_jaeger(text)

    def write(self, path: Path) -> Path:
        body = self.separator.join(text for _, text in self.traces)
        path.write_text(self.opening + body + self.closing, encoding="utf-8")
        return path

    def between(self, start_ns: int, end_ns: int) -> Recording:
        return replace(self, traces=[each for each in self.traces if start_ns <= each[0] < end_ns])

    def halves(self, rng: Random) -> tuple[Recording, Recording]:
        shuffled = rng.sample(self.traces, len(self.traces))
        return replace(self, traces=shuffled[::2]), replace(self, traces=shuffled[1::2])


def _read_jaeger(text: str) -> Recording:
    traces = [(1000 * min(span["startTime"] for span in trace["spans"]), json.dumps(trace))
              for trace in json.loads(text)["data"]]
    return Recording('{"data":[', ",", "]}", traces)


def _read_table(text: str) -> Recording:
    """Nezha's columns: the trace first, then the span and its parent; the start third from last."""
    header, *rows = text.splitlines(keepends=True)
    texts: dict[str, str] = defaultdict(str)
    starts: dict[str, int] = {}
    for row in rows:
        cells = row.split(",")
        texts[cells[0]] += row
        if cells[2] == "root" or cells[0] not in starts:
            starts[cells[0]] = int(cells[-3])
    return Recording(header, "", "", [(starts[trace], texts[trace]) for trace in texts])
