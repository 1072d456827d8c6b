"""Rows as text."""

from collections.abc import Iterable
from typing import NamedTuple, TextIO

EPOCH_US = 1_700_000_000_000_000
COPY_US = 1_000_000_000  # from one copy of the rows to the next

HEADERS = {"csv": "request,machine,timestamp,task,event,item\n", "jsonl": "", "plain": ""}
LINES = {
    "csv": "{0},{1},{2},{3},{4},{5}\n",
    "jsonl": '{{"request":"{0}","machine":"{1}","timestamp":{2},"task":"{3}","event":"{4}",'
             '"item":"{5}"}}\n',
    "plain": "{2} {1} {3}[{0}]: {4} {5}\n",
}
PLAIN_PATTERN = (r"^(?<timestamp>\S+) (?<machine>\S+) (?<task>\w+)\[(?<request>\S+)\]: "
                 r"(?<event>\S+) (?<item>.*)")


class Row(NamedTuple):
    true_us: float
    request: int
    machine: str
    logged_us: int  # since EPOCH_US
    task: str
    event: str
    item: str


def write(rows: Iterable[Row], form: str, copies: int, out: TextIO) -> None:
    """Copies differ in the leading digits of ids and times, so the text is formatted only once."""
    def line(row: Row) -> str:
        fits = 0 <= row.logged_us < COPY_US
        time = f"@{row.logged_us:09}" if fits else EPOCH_US + row.logged_us
        return LINES[form].format(f"r#-{row.request}", row.machine, time, *row[4:])

    text = "".join(map(line, rows))
    out.write(HEADERS[form])
    for copy in range(copies):
        out.write(text.replace("#", str(copy)).replace("@", str(EPOCH_US // COPY_US + copy)))
