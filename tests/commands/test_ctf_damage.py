"""Damage on which libbabeltrace2 crashes."""

import struct
import subprocess

import harness
from ctf_files import Trace

CONTENT_SIZE_AT = 20


class Crashes(harness.TestCase):
    def record(self, name):
        trace = Trace("ust", host=name.split()[0])
        for time, event in (100, "start_span"), (150, "end_span"):
            trace.add(time, 0, f"jaeger_ust:{event}", (1, 1, "shop"), trace_id=1, span_id=1)
        return trace.write(self.scratch / name)

    def test_the_damaged_trace_is_named_among_sound_ones(self):
        self.record("first")
        stream = self.record("second \x1b[2J") / "channel_0"
        self.record("third")
        packets = bytearray(stream.read_bytes())
        struct.pack_into("<q", packets, CONTENT_SIZE_AT, -8)
        stream.write_bytes(packets)

        done = subprocess.run([harness.PYTHIA, "analyze", self.scratch], capture_output=True,
                              text=True, timeout=300)
        # A later library may refuse the stream and go on, which leaves a warning.
        self.assertEqual(done.returncode, int("crashes libbabeltrace2" in done.stderr), done.stderr)
        self.assertIn(f"{self.scratch}/second \\x1b[2J", done.stderr)
        self.assertNotRegex(done.stderr, "/first|/third")


if __name__ == "__main__":
    harness.main()
