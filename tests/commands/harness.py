"""What the end-to-end tests share: the binary, scratch folders and the public corpus."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PYTHIA_BUILD", ROOT / "build"))
PYTHIA = BUILD / "pythia"
CORPUS = Path(os.environ.get("PYTHIA_CORPUS", ROOT / "corpus"))
SKIPPED = 77


def pythia(*arguments, stdin=None, status=0):
    """Runs the binary and checks its exit status. Output is decoded strictly, as UTF-8."""
    command = [str(PYTHIA), *map(str, arguments)]
    done = subprocess.run(command, input=stdin or b"", capture_output=True, timeout=300)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    if done.returncode != status:
        raise AssertionError(f"{command} exited {done.returncode}, not {status}:\n{done.stderr}")
    return done


def pythia_json(command, *arguments, **options):
    return json.loads(pythia(command, "--json", *arguments, **options).stdout)


class TestCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)

    def write(self, name, content):
        """Writes bytes, text, or anything else as JSON, to a scratch file."""
        if not isinstance(content, (bytes, str)):
            content = json.dumps(content)
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


def main(needs_corpus=False):
    if needs_corpus and not (CORPUS / "counts.json").exists():
        print(f"skipped: no public trace corpus at {CORPUS}; set PYTHIA_CORPUS")
        sys.exit(SKIPPED)
    unittest.main()
