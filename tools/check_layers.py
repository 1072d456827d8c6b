"""Fails if a folder of src/ includes what the table in docs/architecture.md does not allow.

Usage: check_layers.py [ROOT]. A folder may use those in its row, and whatever they may use."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROW = re.compile(r"^\| `(\w+)` \|.*\|([^|]*)\|$", re.MULTILINE)
INCLUDE = re.compile(r'\s*#\s*include "(?!pythia/)([^"]*/[^"]*)"')

Uses = dict[str, set[str]]  # by folder: folders, and single headers


def read_table(text: str) -> Uses:
    cells = dict(ROW.findall(text))
    uses = {}
    for folder, cell in cells.items():
        named = set(re.findall(r"[\w/.]+", cell))
        uses[folder] = set(cells) - named - {folder} if "all but" in cell else named
    return uses


def reachable(uses: Uses, folder: str) -> set[str]:
    found: set[str] = set()
    pending = list(uses[folder])
    while pending:
        name = pending.pop()
        if name not in found:
            found.add(name)
            pending.extend(uses.get(name, ()))
    return found


def faults_in_file(path: Path, allowed: set[str]) -> Iterator[str]:
    for number, line in enumerate(path.read_text().splitlines(), 1):
        match = INCLUDE.match(line)
        if match and not {match[1], match[1].split("/")[0]} & allowed:
            yield f"{path}:{number}: its folder may not use {match[1]}"


def faults_in_folder(uses: Uses, folder: Path) -> Iterator[str]:
    if folder.name not in uses:
        yield f"{folder}: it has no row in docs/architecture.md"
        return
    allowed = reachable(uses, folder.name)
    if folder.name in allowed:
        yield f"{folder}: it uses itself by way of others"
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".c", ".h", ".cpp", ".S"):
            yield from faults_in_file(path, allowed | {folder.name})


def main(root: Path) -> int:
    uses = read_table((root / "docs" / "architecture.md").read_text())
    folders = sorted(path for path in (root / "src").iterdir() if path.is_dir())
    faults = [fault for folder in folders for fault in faults_in_folder(uses, folder)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1] if len(sys.argv) > 1 else ".")))
