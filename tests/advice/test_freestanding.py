"""The engine runs in signal handlers and amid live registers, so it must stand alone."""

import os
import platform
import re
import subprocess
import unittest


def output_of(tool, *flags):
    command = [os.environ[tool], *flags, os.environ["LIBRARY"]]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def symbols_of(kinds):
    rows = (line.split() for line in output_of("NM", "--portability").splitlines())
    return {row[0] for row in rows if len(row) > 1 and row[1] in kinds}


class Freestanding(unittest.TestCase):
    def test_it_calls_nothing_outside_itself(self):
        self.assertIn("advice_run", symbols_of("T"))
        self.assertEqual(symbols_of("U") - symbols_of("T") - {"_GLOBAL_OFFSET_TABLE_"}, set())

    def test_it_has_no_state(self):
        self.assertEqual(symbols_of("BbCDdSs"), set())

    @unittest.skipUnless(platform.machine() == "x86_64", "only x86-64 has these registers")
    def test_it_uses_no_x87_or_wide_vector_registers(self):
        code = output_of("OBJDUMP", "--disassemble", "--no-show-raw-insn")
        self.assertIn("%xmm0", code)
        self.assertEqual(re.findall(r"\tf\w+|%st\b|%[yz]?mm\d", code), [])


if __name__ == "__main__":
    unittest.main()
