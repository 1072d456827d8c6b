"""The check that keeps folders to the architecture's table."""

import subprocess
import sys

import harness

TABLE = """
| `base` | The bottom | |
| `trace` | The model | base |
| `control` | The loop | trace |
| `node` | A plane | trace, `control/plane.h` |
| `cli` | The top | all but node |
"""


class Layers(harness.TestCase):
    def faults(self, folder, header, table=TABLE):
        self.write("docs/architecture.md", table)
        source = self.write(f"src/{folder}/one.c", f'#include "{header}"\n')
        command = [sys.executable, harness.ROOT / "tools" / "check_layers.py", self.scratch]
        done = subprocess.run(command, capture_output=True, text=True)
        source.unlink()
        self.assertEqual(done.returncode, bool(done.stderr))
        return done.stderr

    def test_what_is_beneath_may_be_used(self):
        for folder, header in (("control", "base/a.h"), ("node", "control/plane.h"),
                               ("cli", "control/loop.h"), ("base", "base/a.h")):
            self.assertEqual(self.faults(folder, header), "")

    def test_all_else_is_named(self):
        for folder, header in (("base", "trace/a.h"), ("node", "control/loop.h"),
                               ("cli", "node/a.h"), ("base", "../trace/a.h")):
            self.assertIn(f"one.c:1: its folder may not use {header}", self.faults(folder, header))
        self.assertIn("by way of others",
                      self.faults("base", "a.h", TABLE.replace("bottom | |", "bottom | trace |")))
        self.assertIn("no row", self.faults("new", "a.h"))


if __name__ == "__main__":
    harness.main()
